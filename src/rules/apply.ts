import type { Nanos } from '../common/duration.ts';
import type { Resolved } from '../policy/policy.ts';
import { PROFILES } from '../policy/profiles.ts';
import { Timeline } from '../policy/timeline.ts';
import { type Finding, RULES } from './all-rules.ts';
import type { Rule, RuleProblem, ScheduledRun, WorstCase } from './rule.ts';

function findingsFrom(check: (rule: Rule) => readonly RuleProblem[] | undefined): Finding[] {
  return RULES.flatMap((rule) => (check(rule) ?? []).map((problem) => ({ code: rule.code, ...problem })));
}

function worstCaseOf(
  { policy, settings, profile = PROFILES[policy.profile] }: Resolved,
  attemptDuration: Nanos,
): WorstCase {
  const timeline = new Timeline(policy, { attemptDuration });
  return { policy, settings, profile, attemptDuration, timeline, totals: timeline.totals() };
}

export function settingsFindings({ policy, settings, profile = PROFILES[policy.profile] }: Resolved): Finding[] {
  return findingsFrom((rule) => rule.checkSettings?.({ policy, settings, profile }));
}

export function timelineFindings(resolved: Resolved, attemptDuration: Nanos = 0n): Finding[] {
  const worst = worstCaseOf(resolved, attemptDuration);
  return findingsFrom((rule) => rule.checkTimeline?.(worst));
}

export function scheduleFindings(run: ScheduledRun): Finding[] {
  return findingsFrom((rule) => rule.checkSchedule?.(run));
}

/** The few that `run`, `http` and `grpc` print. */
export function findingsShownInRuns(resolved: Resolved): Finding[] {
  const worst = worstCaseOf(resolved, 0n);
  return findingsFrom((rule) => (rule.isShownInRuns ? rule.checkTimeline?.(worst) : []));
}
