// What `check` finds out about one policy.
import type { Nanos } from '../common/duration.ts';
import { Problems } from '../common/problems.ts';
import { type Declaration, scheduleIn } from '../config/declaration.ts';
import { resolveDeclaration } from '../config/resolve-declaration.ts';
import { canOverlap, overlapOf } from '../plan/overlap.ts';
import { resolveSchedule } from '../plan/resolve-schedule.ts';
import { Schedule } from '../plan/schedule.ts';
import type { Field, Policy } from '../policy/policy.ts';
import { Timeline, type Totals } from '../policy/timeline.ts';
import { type Finding, hasSeverity } from '../rules/all-rules.ts';
import { scheduleFindings, timelineFindings } from '../rules/apply.ts';
import { checkDaylightSaving } from '../rules/codes/daylight-saving.ts';
import { asInvalidValue } from '../rules/codes/invalid-value.ts';
import { checkHungRun } from '../rules/codes/skipped-runs-if-hung.ts';
import { checkUnresolved } from '../rules/codes/unresolved.ts';
import type { ScheduledRun } from '../rules/rule.ts';

export interface Review {
  readonly name: string;
  readonly file: string;
  readonly line: number;
  readonly policy: Policy;
  /** The fields of `policy` that are in error or cannot be known. */
  readonly doubtful: ReadonlySet<Field>;
  /** Null if the retries never end, and undefined if the policy is in doubt. The time alone may be unknown too. */
  readonly totals: (Pick<Totals, 'retries'> & Partial<Pick<Totals, 'time'>>) | null | undefined;
  readonly errors: readonly Finding[];
  /** The notes are among these. */
  readonly warnings: readonly Finding[];
}

/** A whole file that could not be checked. */
export interface FileFault {
  readonly file: string;
  readonly finding: Finding;
}

function overlapFindings(policy: Policy, schedule: Schedule, line: number | undefined, now: number): Finding[] {
  const runWith = (attemptDuration: Nanos): ScheduledRun => {
    const totals = new Timeline(policy, { attemptDuration }).totals();
    const length = totals?.time ?? null;
    const skipped = canOverlap(schedule, length) ? overlapOf(schedule, totals, now).skipped : 0;
    return { cron: schedule.text, line, length, skipped };
  };
  const findings = scheduleFindings(runWith(0n));
  const deadline = policy.attemptDeadline;
  return findings.length > 0 || deadline === null ? findings : checkHungRun(runWith(deadline), deadline);
}

export async function review(declaration: Declaration, file: string, now: number): Promise<Review> {
  const resolved = resolveDeclaration(declaration);
  const { policy, doubtful, unresolved } = resolved;
  const problems = new Problems();
  const { schedule } = await resolveSchedule(scheduleIn(declaration), problems, resolved.profile?.skipsMissingTimes);
  const findings = [
    ...checkUnresolved([...unresolved.values()]),
    ...resolved.findings,
    ...problems.found.map(asInvalidValue),
    ...(schedule ? checkDaylightSaving(schedule, schedule.firstLostRun(now), declaration.schedule?.line) : []),
  ];

  // The totals assume attempts that take no time, so the deadline has no part in them.
  const isKnown =
    [...unresolved.keys()].every((name) => name === 'attemptDeadline') &&
    !findings.some((finding) => hasSeverity(finding, 'error'));
  let totals: Review['totals'];
  if (isKnown && declaration.whyWaitsAreUnknown) {
    totals = policy.maxRetryAttempts === null ? undefined : { retries: BigInt(policy.maxRetryAttempts) };
  } else if (isKnown) {
    totals = new Timeline(policy).totals();
    findings.push(...timelineFindings(resolved));
    if (schedule) findings.push(...overlapFindings(policy, schedule, declaration.schedule?.line, now));
  }

  const { name, line } = declaration;
  const inLineOrder = findings
    .map((finding) => ({ ...finding, line: finding.line ?? line }))
    .toSorted((a, b) => a.line - b.line);
  const errors = inLineOrder.filter((finding) => hasSeverity(finding, 'error'));
  const warnings = inLineOrder.filter((finding) => !hasSeverity(finding, 'error'));
  return { name, file, line, policy, doubtful, totals, errors, warnings };
}
