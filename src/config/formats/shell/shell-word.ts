/** A shell word after expansion. */
export interface Word {
  /** With the source text of anything that cannot be known. */
  readonly text: string;
  /** The first thing in it that cannot be known, and where that starts. */
  readonly unknown?: { readonly source: string; readonly at: number } | undefined;
  /** It may be no word or several, so the places of the words after it are not known. */
  readonly maySplit?: boolean | undefined;
  /** It is a list, or was one earlier in the script, so there may well be flags among those words. */
  readonly mayHoldFlags?: boolean | undefined;
  /** Where it was written, if it is a command's argument. */
  readonly line?: number | undefined;
}

export type Argument = Word & { readonly line: number };

export const EMPTY: Word = { text: '' };

export const unknownWord = (source: string): Word => ({ text: source, unknown: { source, at: 0 } });
export const unknownList = (source: string): Word => ({ ...unknownWord(source), maySplit: true, mayHoldFlags: true });

export function joinWords(left: Word, right: Word): Word {
  const shifted = right.unknown && { ...right.unknown, at: left.text.length + right.unknown.at };
  return {
    text: left.text + right.text,
    unknown: left.unknown ?? shifted,
    maySplit: left.maySplit || right.maySplit,
    mayHoldFlags: left.mayHoldFlags || right.mayHoldFlags,
    line: left.line ?? right.line,
  };
}

/**
 * Stands in a script for text that is put there before the shell sees it, as by make or a workflow.
 * Unlike a variable, it is unknown inside any quotes. Unicode keeps these two characters for a program's own use.
 */
export const placeholder = (source: string): string =>
  `\ufdd0${Buffer.from(source.slice(0, 200)).toString('hex')}\ufdd1`;

/** Text that is not expanded, apart from its placeholders. */
export function literalWord(text: string): Word {
  if (!text.includes('\ufdd0')) return { text };
  return text
    .split(/\ufdd0([\da-f]*)\ufdd1/)
    .map((part, index) => (index % 2 === 0 ? { text: part } : unknownWord(Buffer.from(part, 'hex').toString())))
    .reduce(joinWords);
}
