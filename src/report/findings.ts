import type { Resolved } from '../policy/policy.ts';
import { type Finding, severityOf } from '../rules/all-rules.ts';
import { findingsShownInRuns } from '../rules/apply.ts';
import type { Severity } from '../rules/rule.ts';
import type { Messages, Tone } from './messages.ts';
import { type Page, printable, wrap } from './terminal.ts';

export const TONES: Record<Severity, Tone> = { error: 'red', warning: 'yellow', note: 'dim' };

export function sayWarning(finding: Finding, messages: Messages): void {
  const severity = severityOf(finding);
  messages.say(TONES[severity], `${severity} [${finding.code}]: ${finding.message}`);
}

/** A finding as a paragraph: a heading, then the message indented. */
export function findingLines(finding: Finding, { paint, width }: Page, place = '', columns = Infinity): string[] {
  const { code, message } = finding;
  const severity = severityOf(finding);
  const label = paint(TONES[severity], severity);
  const kind = `${label} ${paint('dim', `[${code}]`)}`;
  const separator = `${place}: ${severity} [${code}]`.length > columns ? '\n' : ' ';
  const heading = place ? `${paint('bold', printable(place))}:${separator}${kind}` : kind;
  return [heading, ...wrap(printable(message), width, '  ')];
}

/** The few findings that a run prints. */
export function sayRunWarnings(resolved: Resolved, messages: Messages): void {
  for (const finding of findingsShownInRuns(resolved)) sayWarning(finding, messages);
}
