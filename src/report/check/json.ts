import type { CheckResult } from '../../check/check-paths.ts';
import type { Review } from '../../check/review.ts';
import { type Finding, severityOf } from '../../rules/all-rules.ts';
import { jsonList, type JsonObject, policyJson, seconds } from '../json-writer.ts';

const findingJson = (finding: Finding): JsonObject => ({
  code: finding.code,
  severity: severityOf(finding),
  message: finding.message,
  line: finding.line ?? null,
});

function reviewJson({ name, file, line, policy, doubtful, totals, errors, warnings }: Review): JsonObject {
  return {
    name,
    file,
    line,
    profile: policy.profile,
    policy: { ...policyJson(policy), ...Object.fromEntries([...doubtful].map((field) => [field, null])) },
    totalRetries: totals?.retries ?? null,
    totalTime: seconds(totals?.time),
    errors: errors.map(findingJson),
    warnings: warnings.map(findingJson),
  };
}

export function* checkAsJson({ reviews, faults }: CheckResult): Generator<string> {
  yield '{\n';
  yield* jsonList('policies', reviews, reviewJson);
  yield ',\n';
  yield* jsonList('unchecked', faults, ({ file, finding }) => ({ file, ...findingJson(finding) }));
  yield '\n}\n';
}
