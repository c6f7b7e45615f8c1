import type { Plan } from '../../plan/preview.ts';
import { FIELDS } from '../../policy/fields.ts';
import { originOf } from '../../policy/policy.ts';
import { severityOf } from '../../rules/all-rules.ts';
import { jsonList, jsonMembers, type JsonObject, policyJson, seconds } from '../json-writer.ts';
import { clockTime, isoTime } from './times.ts';

const memberLines = (object: JsonObject): string => `  ${jsonMembers(object).join(',\n  ')}`;

export function* planAsJson(plan: Plan): Generator<string> {
  const { policy, settings } = plan.request.resolved;
  const origins = Object.fromEntries(FIELDS.map((field) => [field, originOf(settings, field)]));
  yield `{\n${memberLines({ profile: policy.profile, policy: policyJson(policy), origins })},\n`;
  yield* jsonList('retries', plan.retries(), (row) => ({
    retry: row.retry,
    wait: seconds(row.wait),
    at: seconds(row.at),
    phase: row.phase,
    time: clockTime(plan, row),
  }));
  const { totals, overlap, worstCase, load, odds } = plan;
  yield `,\n${memberLines({
    truncated: plan.isTruncated,
    totalRetries: totals?.retries ?? null,
    totalTime: seconds(totals?.time),
    stop: totals?.stop ?? null,
    skippedRuns: overlap?.skipped,
    nextRun: overlap && isoTime(overlap.nextRun),
    worstCase: worstCase && { totalTime: seconds(worstCase.totalTime), skippedRuns: worstCase.skippedRuns },
    load: load && {
      slice: seconds(load.slice),
      retries: load.retries,
      peak: load.peak,
      peakWithFullJitter: load.withFullJitter?.peak,
      firstRetries: load.firstRetries,
    },
    odds: odds && { success: odds.success, meanAttempts: odds.meanAttempts, p99: seconds(odds.p99) },
  })},\n`;
  yield* jsonList('warnings', plan.warnings, (finding) => ({
    code: finding.code,
    severity: severityOf(finding),
    message: finding.message,
  }));
  yield '\n}\n';
}
