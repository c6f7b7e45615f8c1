// `--list-rules`.
import { RULES } from '../../rules/all-rules.ts';
import type { Rule, Severity } from '../../rules/rule.ts';
import { TONES } from '../findings.ts';
import { jsonList } from '../json-writer.ts';
import { type Page, wrap } from '../terminal.ts';

const ORDER: readonly Severity[] = ['error', 'warning', 'note'];
const LEAST_ROOM_FOR_TEXT = 30;

const sortedRules = (): Rule[] =>
  RULES.toSorted((a, b) => ORDER.indexOf(a.severity) - ORDER.indexOf(b.severity) || (a.code < b.code ? -1 : 1));

/** In a pipe, where `columns` has no limit, each rule is one line. */
export function rulesAsTable({ paint }: Page, columns: number): string[] {
  const codeWidth = Math.max(...RULES.map(({ code }) => code.length));
  const indent = ' '.repeat(codeWidth + '  warning  '.length);
  return sortedRules().map(({ code, severity, description }) => {
    const start = `${paint('bold', code.padEnd(codeWidth))}  ${paint(TONES[severity], severity)}`;
    if (columns - indent.length < LEAST_ROOM_FOR_TEXT) {
      return `${[start, ...wrap(description, columns, '  ')].join('\n')}\n`;
    }
    return `${start}${wrap(description, columns, indent)
      .join('\n')
      .slice(codeWidth + 2 + severity.length)}\n`;
  });
}

export function* rulesAsJson(): Generator<string> {
  yield '{\n';
  yield* jsonList('rules', sortedRules(), ({ code, severity, description }) => ({ code, severity, description }));
  yield '\n}\n';
}
