import type { ShellNode } from './node.ts';
import type { Argument } from './shell-word.ts';

/** A wanted command that is handed on as text, as to `eval` or `ssh`. */
export interface Handover {
  readonly to: string;
  readonly line: number;
}

export const ONLY_PRINTS = /^(echo|printf|cat|grep|:|log\w*|print\w*|info|warn\w*|error|die|fail|usage)$/;
const RUNS_TEXT = /^(eval|(ba|da|k|z)?sh|ssh)$/;

/** Finds where a script hands a wanted command on as text. */
export class Handovers {
  #hasStoredCommand = false;

  /** `mentions` says whether text holds a wanted command. */
  constructor(readonly mentions: (text: string) => boolean) {}

  /** An assignment or a declaration may store one for later, unless it runs it. */
  noteAssignment({ type, text }: ShellNode): void {
    const runsIt = type === 'variable_assignment' ? /^\w+="?(\$\(|`)/ : /="?(\$\(|`)/;
    this.#hasStoredCommand ||= !runsIt.test(text) && this.mentions(text);
  }

  inCommand(words: readonly Argument[], { line }: ShellNode, input: readonly ShellNode[]): Handover[] {
    const name = words[0]?.text ?? '';
    const runner = words.find(({ text }) => RUNS_TEXT.test(text))?.text;
    const texts = [...words, ...input].map(({ text }) => text);
    const mayRunStored = (runner !== undefined || words[0]?.unknown) && words.some(({ unknown }) => unknown);
    const isKept = input.some(({ text }) => /^>\s*[^\s&]|^<<[^\n]*[>|]/.test(text) && !/^>\s*\S*GITHUB_/.test(text));
    if ((ONLY_PRINTS.test(name) && !(name === 'cat' && isKept)) || texts.includes('--help')) return [];
    const isHandover = this.mentions(texts.join(' ')) || (mayRunStored && this.#hasStoredCommand);
    return isHandover ? [{ to: runner ?? name, line }] : [];
  }

  inPipeline({ children, text, line }: ShellNode): Handover[] {
    const lastWords = children.at(-1)?.text.split(/\s/, 3);
    const to = lastWords?.find((word) => RUNS_TEXT.test(word));
    return to && this.mentions(text) ? [{ to, line }] : [];
  }
}
