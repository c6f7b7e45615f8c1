// The statements and builtins that set variables. Each is followed, or makes what it may set unknown.
import { bareNamesIn } from './arithmetic.ts';
import type { Expander } from './expand.ts';
import type { ShellNode } from './node.ts';
import { EMPTY, joinWords, unknownList, unknownWord, type Word } from './shell-word.ts';
import { type Contents, PARAMETERS, type Variables } from './variables.ts';

/** With no value, it assigns something that cannot be known. */
interface Assignment {
  readonly name: string;
  readonly appends?: boolean;
  readonly value?: Word | readonly Word[];
}

const MOST_ITEMS = 1000;
const DECLARES = /^(declare|typeset|local|export|readonly)$/;

const nameIn = (text: string): string => /^\w*/.exec(text)?.[0] ?? '';

export class Assigner {
  readonly #arrays = new Set<string>();
  /** Those with an attribute, such as -i or -l, that changes what is assigned. */
  readonly #converted = new Set<string>();
  readonly #readonly = new Set<string>();
  readonly #references = new Set<string>();
  /** Those set in front of a function's call, whose value a bare `local` keeps. */
  readonly #prefixed = new Set<string>();

  constructor(
    readonly variables: Variables,
    readonly expander: Expander,
  ) {}

  /** Expands the value, and assigns nothing yet. */
  #evaluate(node: ShellNode): Assignment {
    const [target, operator, ...value] = node.children;
    const name = nameIn(node.text);
    const appends = operator?.type === '+=';
    const items = value[0]?.type === 'array' ? value[0].children.slice(1, -1) : undefined;
    const expanded = items ? this.expander.words(items) : this.expander.joined(value);
    const indexed = [target, ...(items ?? [])].filter((part) => /^\w*\[/.test(part?.text ?? ''));
    if (items || indexed.length > 0) this.#arrays.add(name);
    for (const part of indexed) this.expander.arithmetic(part?.text ?? '');
    if (indexed.length > 0 || target?.text !== name) return { name };
    return {
      name,
      appends,
      value: 'text' in expanded ? expanded : expanded.map((word) => ({ ...word, line: undefined })),
    };
  }

  #contentsAfter({ name, appends, value }: Assignment): Contents {
    const before = this.variables.get(name) ?? [];
    if (!value) return 'unknown';
    if (this.#converted.has(name)) {
      for (const { text } of [value].flat()) this.expander.arithmetic(text);
      if (appends || !('text' in value) || !/^(0|-?[1-9]\d{0,14})$/.test(value.text)) return 'unknown';
    }
    if (!('text' in value)) {
      const kept = before === 'unknown' ? [unknownList(`$${name}`)] : before;
      const items = appends ? [...kept, ...value] : value;
      return items.length > MOST_ITEMS ? 'unknown' : items;
    }
    // A plain assignment to an array replaces only its first item.
    const [first = EMPTY, ...rest] = before === 'unknown' ? [unknownWord(`$${name}`)] : before;
    if (first.maySplit || (before === 'unknown' && this.#arrays.has(name))) return 'unknown';
    return [appends ? joinWords(first, value) : value, ...rest];
  }

  #apply(assignment: Assignment): void {
    const { name } = assignment;
    if (this.#references.has(name)) this.variables.forgetAll();
    // That is an error, after which bash skips the rest of the line or of the function.
    else if (this.#readonly.has(name) && !this.variables.isLocal(name)) this.variables.untrack();
    else {
      this.variables.set(
        name,
        this.#readonly.has(name) && this.variables.get(name)?.length ? 'unknown' : this.#contentsAfter(assignment),
      );
    }
  }

  assign(node: ShellNode): void {
    this.#apply(this.#evaluate(node));
  }

  forget(name: string): void {
    if (this.#references.has(name)) this.variables.forgetAll();
    else this.variables.forget(name);
  }

  /** An assignment in front of a function's call. */
  assignForCall(node: ShellNode): void {
    this.#prefixed.add(nameIn(node.text));
    this.assign(node);
  }

  /** Some shells keep an assignment in front of a function or a special builtin, and some do not. */
  forgetTarget(node: ShellNode): void {
    this.forget(nameIn(node.text));
  }

  /** `export`, `local` and the like, which expand all their arguments before they assign any. */
  declare(node: ShellNode): void {
    const [keyword, ...parts] = node.children;
    const isAssignment = ({ type }: ShellNode): boolean => type === 'variable_assignment';
    const isWhole = (part: ShellNode, index: number): boolean =>
      [parts[index - 1]?.gapTo(part), parts[index + 1] && part.gapTo(parts[index + 1] ?? part)].every(
        (gap) => !/^(\\\n)*$/.test(gap ?? ' '),
      );
    const operands = parts.flatMap((part, index): (Assignment | Word)[] => {
      if (!isAssignment(part)) return this.expander.words([part]);
      const assignment = this.#evaluate(part);
      return [isWhole(part, index) ? assignment : { name: assignment.name }];
    });
    this.#declare(keyword?.text ?? '', operands);
  }

  #declare(keyword: string, operands: readonly (Assignment | Word)[]): void {
    const { variables } = this;
    const isOption = (operand: Assignment | Word): operand is Word => 'text' in operand && /^[-+]/.test(operand.text);
    const options = operands
      .filter(isOption)
      .map(({ text }) => text)
      .join('');
    if (/[fF]/.test(options)) return;
    const isScoped = keyword !== 'export' && keyword !== 'readonly';
    for (const operand of operands.filter((each) => !isOption(each))) {
      const isWord = 'text' in operand;
      const name = isWord ? nameIn(operand.text) : operand.name;
      if (isWord && operand.unknown && (operand.maySplit || operand.unknown.at <= name.length)) {
        variables.forgetAll();
        continue;
      }
      const isBare = isWord && operand.text === name;
      if (/[aA]/.test(options)) this.#arrays.add(name);
      if (/[^-+agnrx]/.test(options)) this.#converted.add(name);
      // With -g, the assignment goes past a local variable of the same name.
      if ((isScoped && options.includes('n')) || (options.includes('g') && variables.isLocal(name))) {
        variables.untrack(name);
      }
      if (isScoped && variables.isInFunction && !/[gp]/.test(options)) this.#makeLocal(name, isBare);
      const isRefused =
        options.includes('p') ||
        (keyword === 'local' && !variables.isInFunction) ||
        (this.#readonly.has(name) && !variables.isLocal(name));
      if (!isBare) {
        if (isRefused) this.forget(name);
        else this.#apply(isWord ? { name } : operand);
      }
      if (isScoped && options.includes('n')) this.#references.add(name);
      if (keyword === 'readonly' || options.includes('r')) this.#readonly.add(name);
    }
  }

  #makeLocal(name: string, isBare: boolean): void {
    const { variables } = this;
    const isNew = variables.declareLocal(name);
    if (isNew && !(isBare && this.#prefixed.has(name))) variables.set(name, []);
  }

  #unset(words: readonly Word[]): void {
    if (words.some(({ text }) => text === '-f')) return;
    for (const { text, unknown } of words) {
      const name = nameIn(text);
      if (unknown && unknown.at <= name.length) this.variables.forgetAll();
      // Unsetting a caller's local variable uncovers the one that it hid.
      else if (this.variables.isLocal(name)) this.variables.untrack(name);
      else if (text !== name || this.#readonly.has(name) || this.#references.has(name)) this.forget(name);
      else this.variables.set(name, []);
    }
  }

  /** For builtins that are given the names of variables to fill. */
  #forgetNamed(words: readonly Word[]): void {
    words.forEach(({ text, unknown }, index) => {
      if (/^-\w*[dinNptu]$/.test(words[index - 1]?.text ?? '') && unknown) return;
      if (unknown) this.variables.forgetAll();
      for (const name of bareNamesIn(`${text} ${text.replace(/^-\w*?[apv]/, '')}`)) this.forget(name);
    });
  }

  #shift([count = { text: '1' }]: readonly Word[]): void {
    const before = this.variables.get(PARAMETERS);
    const dropped = Number(count.text);
    const isKnown = typeof before === 'object' && /^\d$/.test(count.text);
    if (!isKnown || before.slice(0, dropped).some(({ maySplit }) => maySplit)) this.variables.forget(PARAMETERS);
    else if (dropped <= before.length) this.variables.set(PARAMETERS, before.slice(dropped));
  }

  #set(words: readonly Word[]): void {
    const onlySetsOptions = words.every(
      ({ text }, at) => /^[-+]\w+$/.test(text) || /^[-+]\w*o$/.test(words[at - 1]?.text ?? ''),
    );
    if (words[0]?.text === '--' && words.length <= MOST_ITEMS) this.variables.set(PARAMETERS, words.slice(1));
    else if (!onlySetsOptions) this.variables.forget(PARAMETERS);
  }

  /** Does nothing for a command that sets no variable. */
  runBuiltin(name: string, words: readonly Word[]): void {
    const first = words[0]?.text ?? '';
    if (DECLARES.test(name)) this.#declare(name, words);
    else if (name === 'unset') this.#unset(words);
    else if (name === 'shift') this.#shift(words);
    else if (name === 'set') this.#set(words);
    else if (name === 'let') {
      for (const { text, unknown } of words) {
        if (unknown?.at === 0) this.variables.forgetAll();
        else this.expander.arithmetic(text);
      }
    } else if (name === 'getopts') this.#forgetNamed(words.slice(1, 2));
    else if (name === 'printf' && first.startsWith('-v')) this.#forgetNamed(words.slice(0, first === '-v' ? 2 : 1));
    else if (name === 'printf' && first.includes('%n')) this.#forgetNamed(words.slice(1));
    else if (name === 'wait' && /^-\w*p/.test(first)) this.#forgetNamed(words);
    else if (name === 'read' || name === 'mapfile' || name === 'readarray') {
      const fillsArray = name !== 'read' || words.some(({ text }) => /^-\w*a/m.test(text));
      if (fillsArray) for (const { text } of words) this.#arrays.add(text);
      this.#forgetNamed(words);
    }
  }
}
