// Expands words as bash would, as far as that can be done without running anything.
import { forgetAssignedIn } from './arithmetic.ts';
import type { ShellNode } from './node.ts';
import type { Budget } from './shell-budget.ts';
import { type Argument, EMPTY, joinWords, literalWord, unknownList, unknownWord, type Word } from './shell-word.ts';
import { PARAMETERS, type Variables } from './variables.ts';

/** Text, or the gap that ends a word. */
type Piece = Word | 'gap';

/** Variables that double each other would otherwise fill the memory. */
const LONGEST_VALUE = 1 << 18;
const MOST_WORDS = 2000;
const ESCAPES: Readonly<Record<string, string>> = { n: '\n', t: '\t', r: '\r', '\\': '\\', "'": "'", '"': '"' };
const BLANKS = ' \t\n';
/** `$X`, `${X}`, `${X[@]}`, `${X[1]}`, the same of `$1` and `$@`, and the forms of `${X:-default}`. */
const PARAMETER = /^\$(?:([a-z_]\w*|[1-9@*])$|\{([a-z_]\w*|[1-9]\d*|[@*])(?:\[([@*]|0|[1-9]\d*)])?(?:(:?[-=?+])|\}$))/i;

const unescapeBare = (text: string): string => text.replaceAll(/\\\n|\\(.)/gs, '$1');
const unescapeQuoted = (text: string): string => text.replaceAll(/\\\n|\\([$`"\\])/g, '$1');
const withGaps = (words: readonly Word[]): Piece[] =>
  words.flatMap((word, index) => (index === 0 ? [word] : ['gap', word]));
const asOneWord = (pieces: readonly Piece[]): Word => {
  const { text, unknown } = pieces.map((piece) => (piece === 'gap' ? { text: ' ' } : piece)).reduce(joinWords, EMPTY);
  return text.length > LONGEST_VALUE ? unknownWord('a very long value') : { text, unknown };
};

export interface Surroundings {
  readonly variables: Variables;
  readonly budget: Budget;
  /** zsh counts from 1, and does not split a variable's value. */
  readonly isZsh: boolean;
  /** Follows the commands and assignments in a part of a word whose value cannot be known. */
  readonly follow: (node: ShellNode) => void;
}

export class Expander {
  constructor(readonly around: Surroundings) {}

  /** The characters that words are split at, if they are known. */
  #separators(): string | undefined {
    const contents = this.around.variables.get('IFS');
    if (contents === 'unknown' || contents?.[0]?.unknown) return undefined;
    return contents?.[0]?.text ?? BLANKS;
  }

  #split(piece: Piece, source: string): Piece[] {
    if (piece === 'gap' || this.around.isZsh) return [piece];
    const { text, unknown } = piece;
    // An unknown part's source text has spaces that its value may not have, so the rest stays in one piece.
    const known = text.slice(0, unknown?.at);
    const separators = this.#separators();
    const others = separators?.replaceAll(/[ \t\n]/g, '') ?? `${BLANKS},:;|`;
    if (others.length > 20 || others.split('').some((character) => known.includes(character))) {
      return [unknownList(source)];
    }
    const parts = known.split(new RegExp(`[${separators?.replaceAll(/[^ \t\n]/g, '') ?? ''}]+`), MOST_WORDS);
    if (parts.length === MOST_WORDS) return [unknownList(source)];
    const words = parts.map((part) => ({ text: part, line: piece.line }));
    const pieces = withGaps(words).filter((part) => part === 'gap' || part.text !== '');
    if (!unknown) return pieces;
    const rest = text.slice(unknown.at);
    const mayHoldFlags = piece.mayHoldFlags || /\s--/.test(rest.slice(unknown.source.length));
    return [...pieces, { text: rest, unknown: { ...unknown, at: 0 }, maySplit: true, mayHoldFlags }];
  }

  /** What a name and an index select: no words if they are unset, and undefined if that cannot be known. */
  #select(name: string, index: string | undefined): readonly Word[] | undefined {
    const isParameter = /^[\d@*]/.test(name);
    const all = this.around.variables.get(isParameter ? PARAMETERS : name) ?? [];
    if (all === 'unknown') return undefined;
    this.around.budget.spend(all.length);
    if (/[@*]/.test(index ?? name)) return all;
    if (this.around.isZsh && !isParameter && (index !== undefined || all.length > 1)) return undefined;
    const at = isParameter ? Number(name) - 1 : Number(index ?? 0);
    if (all.slice(0, at + 1).some(({ maySplit }) => maySplit)) return undefined;
    return all.slice(at, at + 1).map(({ text, unknown }) => ({ text, unknown }));
  }

  #unknown(node: ShellNode): Word {
    this.around.follow(node);
    return /^\$\{?[@*]|^\$\{\w+\[[@*]/.test(node.text)
      ? unknownList(node.text)
      : unknownWord(literalWord(node.text).text);
  }

  /** What follows the operator in `${X:-default}`. */
  #alternative(node: ShellNode, split: boolean): Piece[] {
    const parts = node.children.slice(3, -1);
    const text = node.script.text.slice(node.children[2]?.end, node.end - 1);
    // Quotes and backslashes here depend on the quotes outside, and the grammar drops some white space.
    if (/['\\@]/.test(text) || parts.map((part) => part.text).join('') !== text) return [this.#unknown(node)];
    const flat = parts.flatMap((part) => (part.type === 'concatenation' ? part.children : part));
    return flat.flatMap((part) =>
      split && part.type === 'word' ? this.#split(literalWord(part.text), node.text) : this.#pieces(part, split),
    );
  }

  #parameter(node: ShellNode, split: boolean): Piece[] {
    const { variables } = this.around;
    const source = node.text.trimStart();
    const [, bare, braced, index, operator] = PARAMETER.exec(source) ?? [];
    const name = bare ?? braced ?? '';
    const isList = /[@*]/.test(index ?? name);
    const selected = name === '' || (isList && operator) ? undefined : this.#select(name, index);
    const value = selected?.[0];
    const isFromEnvironment = /^[a-z_]/i.test(name) && variables.get(name) === undefined;
    const needsValue = operator ? operator.endsWith('?') : isFromEnvironment;
    const mayBeEmpty = operator?.startsWith(':') && !operator.endsWith('?') && value?.unknown?.at === 0;
    const expanded = (words: readonly Word[]): Piece[] => {
      const mayHoldFlags = split && variables.hasHeldList(name);
      const pieces = withGaps(words.map((word) => (word.unknown && mayHoldFlags ? { ...word, mayHoldFlags } : word)));
      return split ? pieces.flatMap((piece) => this.#split(piece, source)) : pieces;
    };
    if (!selected || (needsValue && !value) || (isFromEnvironment && operator?.endsWith('+'))) {
      const word = this.#unknown(node);
      return expanded([{ ...word, text: word.text.trimStart() }]);
    }
    if (mayBeEmpty) {
      const word = this.#unknown(node);
      return expanded([operator?.endsWith('+') || !value ? word : value]);
    }
    if ((index ?? name) === '*' && !split) {
      return [this.#separators()?.startsWith(' ') ? asOneWord(withGaps(selected)) : unknownWord(source)];
    }
    const isSet = value !== undefined && !(operator?.startsWith(':') && value.text === '');
    if (operator?.endsWith('+')) return isSet ? this.#alternative(node, split) : [];
    if (isSet || !operator || operator.endsWith('?')) return expanded(selected);
    if (operator.endsWith('-')) return this.#alternative(node, split);

    const fallback = asOneWord(this.#alternative(node, false));
    const before = variables.get(name);
    variables.set(name, index === undefined && (before?.length ?? 0) <= 1 ? [fallback] : 'unknown');
    return expanded([fallback]);
  }

  #quoted(node: ShellNode): Piece[] {
    const { text } = node;
    const pieces: Piece[] = [];
    let from = 1;
    for (const part of node.children.filter(({ children }) => children.length > 0)) {
      // The grammar may count white space before a `$` as part of the expansion.
      const start = part.end - part.text.trimStart().length - node.start;
      pieces.push(literalWord(unescapeQuoted(text.slice(from, start))), ...this.#pieces(part, false));
      from = part.end - node.start;
    }
    pieces.push(literalWord(unescapeQuoted(text.slice(from, -1))));
    // An empty "$@" is no word at all, while "" is one.
    return /^"\$(@|\{@\}|\{\w+\[@]\})"$/.test(text) ? pieces.slice(1, -1) : pieces;
  }

  #piecesByType(node: ShellNode, split: boolean): Piece[] {
    const { type, text } = node;
    if (type === 'raw_string') return [literalWord(text.slice(1, -1))];
    if (type === 'string') return this.#quoted(node);
    if (type === 'simple_expansion' || type === 'expansion') return this.#parameter(node, split);
    if (type === 'ansi_c_string' && !/\\[^ntr\\'"]/.test(text)) {
      return [literalWord(text.slice(2, -1).replaceAll(/\\(.)/g, (_, code: string) => ESCAPES[code] ?? code))];
    }
    const hasBraces =
      split && node.children.some((part) => part.text === '{') && /,|\.\./.test(text) && !text.startsWith('{"');
    if ((type === 'concatenation' && !hasBraces) || type === 'command_name') {
      return node.children.flatMap((part) => this.#pieces(part, split));
    }
    if (node.children.length === 0 && type !== 'ansi_c_string' && type !== '$') {
      const word = literalWord(unescapeBare(text));
      return [split && word.unknown ? { ...word, maySplit: true } : word];
    }
    return [{ ...this.#unknown(node), maySplit: split }];
  }

  #pieces(node: ShellNode, split: boolean): Piece[] {
    const pieces = this.#piecesByType(node, split);
    if (pieces.length > MOST_WORDS) return [unknownList('a very long list')];
    for (const piece of pieces) this.around.budget.spendOn(piece === 'gap' ? '' : piece.text);
    return pieces;
  }

  /** The words that a command's or an array's nodes expand to. */
  words(nodes: readonly ShellNode[]): Argument[] {
    const words: Argument[] = [];
    let current: Argument | undefined;
    const add = (piece: Piece, node: ShellNode): void => {
      if (piece === 'gap' && current) words.push(current);
      const word = piece === 'gap' ? undefined : joinWords(current ?? EMPTY, piece);
      current = word && { ...word, line: word.line ?? node.line };
    };
    nodes.forEach((node, index) => {
      for (const piece of this.#pieces(node, true)) add(piece, node);
      const next = nodes[index + 1];
      // The grammar splits some words, as at a line continuation.
      if (!next || !/^(\\\n)*$/.test(node.gapTo(next))) add('gap', node);
    });
    return words;
  }

  /** The one word that an assignment's value expands to. */
  joined(nodes: readonly ShellNode[]): Word {
    return asOneWord(nodes.flatMap((node) => this.#pieces(node, false)));
  }

  arithmetic(expression: string): void {
    forgetAssignedIn(expression, this.around.variables, this.around.budget);
  }
}
