// Workflow commands, which GitHub Actions turns into annotations.
import type { CheckResult } from '../../check/check-paths.ts';
import { allFindings, type PlacedFinding } from '../../check/verdict.ts';
import { severityOf } from '../../rules/all-rules.ts';
import type { Severity } from '../../rules/rule.ts';
import { printable } from '../terminal.ts';
import { messageForCi, pathForCi } from './ci.ts';
import { type CheckView, summaryOf } from './summary.ts';

const COMMANDS: Record<Severity, string> = { error: 'error', warning: 'warning', note: 'notice' };

const escapeMessage = (text: string): string => printable(text.replaceAll(/[%\r\n]/g, encodeURIComponent));
const escapeProperty = (text: string): string => escapeMessage(text).replaceAll(/[:,]/g, encodeURIComponent);

function annotation(placed: PlacedFinding): string {
  const { file, finding } = placed;
  const place = file === '-' ? [] : [`file=${escapeProperty(pathForCi(file))}`, `line=${finding.line ?? 1}`];
  const properties = [...place, `title=retryctl ${finding.code}`].join(',');
  return `::${COMMANDS[severityOf(finding)]} ${properties}::${escapeMessage(messageForCi(placed))}\n`;
}

export function checkForGithub(result: CheckResult, view: CheckView): string[] {
  return [...allFindings(result).map(annotation), `${summaryOf(result, { ...view, verbose: true })}\n`];
}
