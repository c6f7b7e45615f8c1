import { systemClock } from '../../common/clock.ts';
import type { Schedule } from '../../plan/schedule.ts';
import type { SuccessRules } from '../../policy/success.ts';
import { labelMessages } from '../../report/messages.ts';
import { Status } from '../../report/run/status-lines.ts';
import type { ArgumentsOf } from '../arguments.ts';
import type { RUNNING_FLAGS } from '../flags/job-flags.ts';
import type { POLICY_FLAGS } from '../flags/policy-flags.ts';
import { OUTPUT_FLAGS } from '../flags/success-flags.ts';
import { type ChosenPolicy, type PolicyContext, readPolicy } from './read-policy.ts';
import { profileFor, readSuccessRules } from './read-success.ts';

export type RunningArguments = ArgumentsOf<typeof POLICY_FLAGS & typeof OUTPUT_FLAGS & typeof RUNNING_FLAGS>;

/** What `run`, `http` and `grpc` work out from the flags that they share. */
export interface RunningOptions extends ChosenPolicy {
  readonly schedule: Schedule | undefined;
  readonly success: SuccessRules;
  readonly status: Status;
}

async function readSchedule(args: RunningArguments): Promise<Schedule | undefined> {
  const { schedule: cron, timeZone: zone } = args.flags;
  if (!cron) return undefined;
  const { resolveSchedule } = await import('../../plan/resolve-schedule.ts');
  return (await resolveSchedule({ cron, zone }, args.problems)).schedule;
}

export async function readRunningOptions(args: RunningArguments, context: PolicyContext = {}): Promise<RunningOptions> {
  labelMessages(args.flags.label);
  const success = readSuccessRules(args.flags);
  const chosen = await readPolicy(args, { defaultProfile: profileFor(success), ...context });
  return {
    ...chosen,
    success,
    schedule: await readSchedule(args),
    status: new Status(chosen, systemClock, args.flags.quiet),
  };
}
