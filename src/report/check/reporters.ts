import type { CheckResult } from '../../check/check-paths.ts';
import type { FileFault } from '../../check/review.ts';
import { placeOf } from '../../common/problems.ts';
import { severityOf } from '../../rules/all-rules.ts';
import { STDOUT } from '../../system/output.ts';
import { TONES } from '../findings.ts';
import type { CheckFormat } from '../formats.ts';
import type { Messages } from '../messages.ts';
import { columnsOf, stdoutPage } from '../terminal.ts';
import { checkForGithub } from './github.ts';
import { checkAsJson } from './json.ts';
import { rulesAsJson, rulesAsTable } from './rules.ts';
import { checkAsSarif } from './sarif.ts';
import type { CheckView } from './summary.ts';
import { checkAsTable } from './table.ts';

export interface CheckReporter {
  readonly report: (result: CheckResult, view: CheckView) => Iterable<string>;
  /** `--list-rules`, if the format has it. */
  readonly rules?: () => Iterable<string>;
  /** It is printed even if no named file could be read, so that CI shows why. */
  readonly annotatesFiles?: boolean;
}

export const CHECK_REPORTERS: Record<CheckFormat, CheckReporter> = {
  table: {
    report: (result, view) => checkAsTable(result, view, stdoutPage(), columnsOf(STDOUT)),
    rules: () => rulesAsTable(stdoutPage(), columnsOf(STDOUT)),
  },
  json: { report: checkAsJson, rules: rulesAsJson },
  github: { report: checkForGithub, annotatesFiles: true },
  sarif: { report: checkAsSarif, annotatesFiles: true },
};

export function sayFault({ file, finding }: FileFault, messages: Messages): void {
  const severity = severityOf(finding);
  messages.say(TONES[severity], `${placeOf(file, finding.line)}: ${severity}: ${finding.message}`);
}
