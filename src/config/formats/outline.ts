// A rough tree of YAML or JSON that no parser takes. It shows whether there is a policy, and never gives a value.
import type { Tree } from './tree.ts';
import { DEEPEST_NESTING, tooDense } from './unreadable-error.ts';

interface Draft {
  key: string;
  line: number;
  text?: string;
  items?: Draft[];
  members?: Draft[];
}

interface Level {
  readonly draft: Draft;
  /** That of its key or its dash. Inside brackets, columns mean nothing. */
  readonly column: number;
  isItem?: boolean;
  hasBracket?: boolean;
}

const MOST_TOKENS = 1_000_000;
const ACTION = /\{\{[^\n]{0,300}?\}\}|\{%[^\n]{0,300}?%\}|[%$]\{[^\n{}]{0,300}\}|<%[^\n]{0,300}?%>/g;
const TOKEN =
  /(?<mark>\n|^---|[{}[\],]|-(?=\s))|#.*|(?:"(?<quoted>[^"\n]*)"|'(?<single>[^'\n]*)'|(?<bare>[^\s{}[\],:]+))(?<colon>[ \t]{0,9}:(?=[\s"[{])|(?<="):)?/gm;

/** A template's action is taken for a value, or for nothing where it starts a line. */
function withoutActions(text: string): string {
  return text
    .replaceAll(ACTION, '\0')
    .replaceAll(/^[ \t]*\0[ \t\0]*$/gm, '')
    .replaceAll('\0', 'x');
}

export function outlinesOf(text: string): Tree[] {
  const roots: Draft[] = [];
  let levels: Level[] = [];
  let [line, lineStart, tokens] = [1, 0, 0];
  const top = (): Level => {
    const level = levels.at(-1) ?? { draft: { key: '', line }, column: -1 };
    if (levels.length === 0) roots.push(level.draft);
    if (levels.length === 0) levels.push(level);
    return level;
  };
  const closeWhile = (isDone: (level: Level) => boolean): void => {
    while (levels.length > 1 && isDone(top())) levels.pop();
  };
  const isInBrackets = (): boolean => levels.some(({ hasBracket }) => hasBracket);
  const open = (kind: 'items' | 'members', key: string, column: number): void => {
    if (levels.length > DEEPEST_NESTING) levels.pop();
    const draft = { key, line };
    (top().draft[kind] ??= []).push(draft);
    levels.push({ draft, column, isItem: kind === 'items' });
  };

  for (const { groups: { mark, quoted, single, bare, colon } = {}, index } of `${withoutActions(text)}\n`.matchAll(
    TOKEN,
  )) {
    if ((tokens += 1) > MOST_TOKENS) throw tooDense(line);
    const column = index - lineStart;
    const word = quoted ?? single ?? bare;
    if (mark === '\n') [line, lineStart] = [line + 1, index + 1];
    else if (mark === '---') levels = [];
    else if (mark === '-') {
      closeWhile((level) => level.column > column || (level.column === column && level.isItem === true));
      open('items', '', column);
    } else if (mark === '{' || mark === '[') {
      if (top().hasBracket) open('items', '', column);
      top().hasBracket = true;
    } else if (mark && isInBrackets()) {
      closeWhile(({ hasBracket }) => !hasBracket);
      if (mark !== ',') top().hasBracket = false;
    } else if (word !== undefined && colon) {
      const isFlow = isInBrackets() && (column > 0 || bare === undefined);
      closeWhile((level) => (isFlow ? !level.hasBracket : level.column >= column));
      open('members', word, column);
      // A key whose block a template fills is still there.
      top().draft.text = '';
    } else if (word !== undefined) {
      const { draft } = top();
      if (draft.key !== '') draft.text = `${draft.text} ${word}`.slice(0, 200).trim();
    }
  }
  return roots;
}
