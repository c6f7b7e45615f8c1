import type { Schedule } from '../../plan/schedule.ts';
import type { Job } from '../../runner/job.ts';
import type { ArgumentsOf } from '../arguments.ts';
import type { JOB_FLAGS } from '../flags/job-flags.ts';
import type { POLICY_FLAGS } from '../flags/policy-flags.ts';
import type { OUTPUT_FLAGS } from '../flags/success-flags.ts';
import { openLogFile } from './log-file.ts';
import { type ChosenPolicy, type PolicyContext, readPolicy } from './read-policy.ts';
import { profileFor, readSuccessRules } from './read-success.ts';

type JobArguments = ArgumentsOf<typeof POLICY_FLAGS & typeof OUTPUT_FLAGS & typeof JOB_FLAGS>;

async function readSchedule(args: JobArguments): Promise<Schedule | undefined> {
  const { schedule: cron, timeZone: zone } = args.flags;
  if (!cron) return undefined;
  const { resolveSchedule } = await import('../../plan/resolve-schedule.ts');
  return (await resolveSchedule({ cron, zone }, args.problems)).schedule;
}

/** Reads the flags that `run`, `http` and `grpc` share. */
export async function readJobFlags(
  args: JobArguments,
  context: PolicyContext = {},
): Promise<Omit<Job, 'eventsFile'> & ChosenPolicy> {
  const { quiet, beforeRetry, killAfter, maxBuffer } = args.flags;
  const success = readSuccessRules(args.flags);
  const chosen = await readPolicy(args, { defaultProfile: profileFor(success), ...context });
  return { ...chosen, success, schedule: await readSchedule(args), quiet, beforeRetry, killAfter, maxBuffer };
}

/** Refuses the command line if it has any mistake. Only a job that will run opens its events file. */
export function finishJob<T>(args: ArgumentsOf<Pick<typeof JOB_FLAGS, 'events'>>, job: T): T & Pick<Job, 'eventsFile'> {
  const eventsFile = openLogFile(args.flags.events, args.problems);
  args.problems.throwIfAny();
  return { ...job, eventsFile };
}
