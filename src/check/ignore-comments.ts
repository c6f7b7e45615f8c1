// `retryctl:ignore CODES`, in a comment of any language.
import { CODES } from '../rules/all-rules.ts';

export interface IgnoreComment {
  readonly line: number;
  /** As written, so perhaps misspelt. */
  readonly codes: readonly string[];
}

/** By the line that they apply to. */
export type IgnoreComments = ReadonlyMap<number, readonly IgnoreComment[]>;

const MARKER = 'retryctl:ignore';
/** A comment, a blank line, a Markdown fence or the start of a YAML document. */
const HOLDS_NO_SETTING = /^\s*($|#|\/\/|\/\*|\*|<!--|\{\/\*|```|~~~|---\s*$)/;

/** The list ends at the first word that follows no comma and is no code, so a reason may come after it. */
function codesIn(text: string): string[] {
  const codes: string[] = [];
  for (const [, separator = '', word = ''] of text.matchAll(/([\s,:=]+)(\w+(?:-\w+)*)/gy)) {
    if (codes.length > 0 && !CODES.includes(word) && !(separator.includes(',') && word.includes('-'))) break;
    codes.push(word);
  }
  return codes;
}

/** A comment applies to its own line if a setting is there, and otherwise to the next line that has one. */
export function ignoreCommentsIn(text: string): IgnoreComments {
  const comments = new Map<number, IgnoreComment[]>();
  if (!text.includes(MARKER)) return comments;
  let waiting: IgnoreComment[] = [];
  // The added line takes the comments at the end of the file.
  for (const [index, content] of [...text.split('\n'), 'end'].entries()) {
    const [, rest] = content.split(MARKER, 2);
    if (rest !== undefined) waiting.push({ line: index + 1, codes: codesIn(rest) });
    if (waiting.length === 0 || HOLDS_NO_SETTING.test(content)) continue;
    comments.set(index + 1, waiting);
    waiting = [];
  }
  return comments;
}
