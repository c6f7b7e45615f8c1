import { type Finding, hasSeverity } from '../rules/all-rules.ts';
import type { CheckResult } from './check-paths.ts';

/** What fails a build, besides an error. */
export interface Threshold {
  readonly strict: boolean;
  readonly failOn: readonly string[];
}

export interface PlacedFinding {
  readonly file: string;
  readonly finding: Finding;
  /** Absent for a finding about a whole file. */
  readonly policyName?: string;
}

export function policyFindings({ reviews }: CheckResult): PlacedFinding[] {
  return reviews.flatMap(({ name, file, errors, warnings }) =>
    [...errors, ...warnings].map((finding) => ({ file, finding, policyName: name })),
  );
}

export const allFindings = (result: CheckResult): PlacedFinding[] => [...result.faults, ...policyFindings(result)];

export function failsBuild(result: CheckResult, { strict, failOn }: Threshold): boolean {
  return allFindings(result).some(
    ({ finding }) =>
      hasSeverity(finding, 'error') || (strict && hasSeverity(finding, 'warning')) || failOn.includes(finding.code),
  );
}
