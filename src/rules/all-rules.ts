import { attemptsCapped } from './codes/attempts-capped.ts';
import { badIgnoreComment } from './codes/bad-ignore-comment.ts';
import { brokenContinuation } from './codes/broken-continuation.ts';
import { conditionNotModelled } from './codes/condition-not-modelled.ts';
import { countIsNoCeiling } from './codes/count-is-no-ceiling.ts';
import { daylightSaving } from './codes/daylight-saving.ts';
import { disabledStillRetries } from './codes/disabled-still-retries.ts';
import { duplicateField } from './codes/duplicate-field.ts';
import { durationHasNoEffect } from './codes/duration-has-no-effect.ts';
import { faultDisablesRetries } from './codes/fault-disables-retries.ts';
import { gcloudWouldRefuse } from './codes/gcloud-would-refuse.ts';
import { invalidValue } from './codes/invalid-value.ts';
import { linearStepUncertain } from './codes/linear-step-uncertain.ts';
import { manyRetries } from './codes/many-retries.ts';
import { misplacedPolicy } from './codes/misplaced-policy.ts';
import { noConditions } from './codes/no-conditions.ts';
import { noRetries } from './codes/no-retries.ts';
import { noTimeToRetry } from './codes/no-time-to-retry.ts';
import { partialPolicy } from './codes/partial-policy.ts';
import { pubsubTarget } from './codes/pubsub-target.ts';
import { routeTimeout } from './codes/route-timeout.ts';
import { skippedRunsIfHung } from './codes/skipped-runs-if-hung.ts';
import { skippedRuns } from './codes/skipped-runs.ts';
import { statusesHaveNoEffect } from './codes/statuses-have-no-effect.ts';
import { strayArgument } from './codes/stray-argument.ts';
import { taskExpires } from './codes/task-expires.ts';
import { unknownField } from './codes/unknown-field.ts';
import { unknownFlag } from './codes/unknown-flag.ts';
import { unreadable } from './codes/unreadable.ts';
import { unresolved } from './codes/unresolved.ts';
import { zeroIsDefault } from './codes/zero-is-default.ts';
import type { FindingOf, Severity } from './rule.ts';

/** Every rule. Their checks run in this order. */
export const RULES = [
  noRetries,
  countIsNoCeiling,
  durationHasNoEffect,
  linearStepUncertain,
  zeroIsDefault,
  gcloudWouldRefuse,
  noTimeToRetry,
  taskExpires,
  daylightSaving,
  manyRetries,
  skippedRuns,
  skippedRunsIfHung,
  unreadable,
  invalidValue,
  unknownField,
  unknownFlag,
  duplicateField,
  strayArgument,
  brokenContinuation,
  unresolved,
  badIgnoreComment,
  partialPolicy,
  pubsubTarget,
  noConditions,
  statusesHaveNoEffect,
  conditionNotModelled,
  routeTimeout,
  misplacedPolicy,
  disabledStillRetries,
  faultDisablesRetries,
  attemptsCapped,
];

export const CODES: readonly string[] = RULES.map(({ code }) => code);

/** An error, a warning or a note, with the code of a listed rule. */
export type Finding = FindingOf<(typeof RULES)[number]>;

export function severityOf({ code, severity }: Finding): Severity {
  return severity ?? RULES.find((rule) => rule.code === code)?.severity ?? 'error';
}

export const hasSeverity = (finding: Finding, severity: Severity): boolean => severityOf(finding) === severity;
