import { quote } from '../../common/problems.ts';
import { roomBetweenRuns } from '../../plan/overlap.ts';
import { Plan } from '../../plan/preview.ts';
import { resolveSchedule } from '../../plan/resolve-schedule.ts';
import { WallClock } from '../../plan/wall-clock.ts';
import { PROFILES } from '../../policy/profiles.ts';
import { PLAN_REPORTERS } from '../../report/plan/reporters.ts';
import type { ArgumentsOf } from '../arguments.ts';
import { PLAN_FLAGS } from '../flags/plan-flags.ts';
import { readPolicy } from '../options/read-policy.ts';
import { profileFor, readSuccessRules } from '../options/read-success.ts';

const EXIT_NOT_COVERED = 1;

export async function main(args: ArgumentsOf<typeof PLAN_FLAGS>): Promise<number> {
  const { flags, problems, operands } = args;
  const { format, limit, attemptDuration, outcomes, clients, failureRate, cover: outage } = flags;
  const defaultProfile = profileFor(readSuccessRules(flags));
  const { seed, file, ...resolved } = await readPolicy(args, {
    defaultProfile,
    conditions: flags,
    isJobsRequest: true,
    isPreview: true,
  });
  const reporter = PLAN_REPORTERS[format];
  if (limit !== undefined && limit > reporter.mostRows) {
    problems.add(
      `--limit ${limit}: a ${format} lists ${reporter.mostRows} retries at most; --format csv lists any number`,
    );
  }
  for (const { label } of reporter.hasAnswers ? [] : args.usesOf('clients', 'failureRate')) {
    problems.add(`--format ${format} has no place for the answer to ${label}; use table or json`);
  }
  const written = { cron: flags.schedule ?? file?.schedule.cron, zone: flags.timeZone ?? file?.schedule.zone };
  const { schedule, zone } = await resolveSchedule(
    written,
    problems,
    PROFILES[resolved.policy.profile].skipsMissingTimes,
  );
  const wallClock = new WallClock(zone);
  const now = Date.now();
  const start = problems.parse(flags.start, (text) => wallClock.parse(text, now));
  if (operands[0] !== undefined) {
    args.complainOfOperands(`plan takes only flags, not ${quote(operands[0])}; for a file, use --from`);
  }
  problems.throwIfAny();

  const room = outage && schedule ? roomBetweenRuns(schedule, now, start) : undefined;
  const subject = outage
    ? (await import('../options/cover.ts')).cover({ resolved, outage, attemptDuration, room }, args.messages)
    : { resolved };
  if (!subject) return EXIT_NOT_COVERED;

  const plan = new Plan({
    ...subject,
    clients,
    failureRate,
    attemptDuration,
    outcomes,
    untilStatus: flags.untilStatus,
    start,
    seed,
    limit: limit ?? reporter.defaultLimit,
    wallClock,
    schedule,
    now,
    fileWarnings: file?.warnings,
  });

  await reporter.print(plan, limit !== undefined, args.messages);
  return 0;
}
