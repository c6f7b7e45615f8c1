import type { CheckResult } from '../../check/check-paths.ts';
import { allFindings, policyFindings } from '../../check/verdict.ts';
import { countOf, listWords } from '../../common/words.ts';
import { hasSeverity } from '../../rules/all-rules.ts';
import type { Severity } from '../../rules/rule.ts';

/** What the flags ask of a report. */
export interface CheckView {
  readonly verbose: boolean;
  readonly failOn: readonly string[];
}

export function summaryOf(result: CheckResult, { verbose, failOn }: CheckView): string {
  const { reviews, faults } = result;
  const findings = policyFindings(result).map(({ finding }) => finding);
  const count = (severity: Severity): string =>
    countOf(findings.filter((finding) => hasSeverity(finding, severity)).length, severity);
  const notes = findings.filter((finding) => hasSeverity(finding, 'note'));
  const hasHiddenNotes = !verbose && notes.some(({ code }) => !failOn.includes(code));
  const present = new Set<string>(allFindings(result).map(({ finding }) => finding.code));
  const failing = [...new Set(failOn)].filter((code) => present.has(code));
  return [
    `${countOf(reviews.length, 'policy', 'policies')}, ${count('error')}, ${count('warning')}`,
    notes.length > 0 && `, ${count('note')}`,
    hasHiddenNotes && ' (see --verbose)',
    faults.length > 0 && `; ${countOf(faults.length, 'file')} could not be checked`,
    failing.length > 0 && `; fails on ${listWords(failing, 'and')}`,
  ]
    .filter(Boolean)
    .join('');
}
