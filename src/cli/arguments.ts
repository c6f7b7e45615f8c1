import type { Problems, Written } from '../common/problems.ts';
import { type Flags, longName, type Values } from './flags/flag.ts';

/** One use of a flag. Its label is the flag's long name. */
export interface Use<Name = string> extends Written {
  readonly name: Name;
}

/** A subcommand's words, split into flags and operands, and the mistakes found in doing so. */
export interface CommandLine {
  readonly uses: readonly Use[];
  readonly operands: readonly string[];
  readonly problems: Problems;
  /** After an unknown flag, there is no telling which words are operands. */
  readonly hasUnknownFlag: boolean;
  /** It is `retryctl [flags] -- COMMAND`, with no subcommand. */
  readonly isShortForm?: boolean;
  /** The flag that has read stdin already. */
  readonly stdinReader?: string | undefined;
}

export const isStdinPath = (path: string): boolean => path === '-' || path === '/dev/stdin';

/** What a subcommand was given. `flags` has each flag's value, under the name that it was declared with. */
export class Arguments<V> {
  readonly operands: readonly string[];
  readonly problems: Problems;
  readonly hasUnknownFlag: boolean;
  readonly isShortForm: boolean;
  readonly #uses: readonly Use[];
  #stdinReader: string | undefined;

  constructor(
    readonly flags: V,
    { uses, operands, problems, hasUnknownFlag, isShortForm = false, stdinReader }: CommandLine,
  ) {
    this.#uses = uses;
    this.operands = operands;
    this.problems = problems;
    this.hasUnknownFlag = hasUnknownFlag;
    this.isShortForm = isShortForm;
    this.#stdinReader = stdinReader;
  }

  /** Every use of these flags, in the order in which they were typed. */
  usesOf<Name extends keyof V>(...names: readonly Name[]): Use<Name>[] {
    return this.#uses.filter((use): use is Use & Use<Name> => names.some((name) => name === use.name));
  }

  /** Whether any of these flags was given, even with a value that was refused. */
  has(...names: readonly (keyof V)[]): boolean {
    return this.usesOf(...names).length > 0;
  }

  /** Refuses flags that cannot be used together. */
  exclude(names: readonly (keyof V)[], others: readonly (keyof V)[]): void {
    const [one, other] = [this.usesOf(...names).at(-1), this.usesOf(...others).at(-1)];
    if (one && other) this.problems.add(`${one.label} cannot be used with ${other.label}; keep one`);
  }

  /** Refuses a typed flag that would otherwise be ignored. A flags file may hold one for other command lines. */
  require(name: keyof V, needed: keyof V): void {
    if (this.usesOf(name).every(({ place }) => place) || this.has(needed)) return;
    this.problems.add(
      `${longName(String(name))} has no effect without ${longName(String(needed))}; add that, or drop it`,
    );
  }

  complainOfOperands(message: string): void {
    if (!this.hasUnknownFlag) this.problems.add(message);
  }

  get isStdinTaken(): boolean {
    return this.#stdinReader !== undefined;
  }

  /** Whether `reader` may read this path. Only one thing can read stdin. */
  mayRead(path: string, reader: string): boolean {
    if (!isStdinPath(path)) return true;
    if (this.#stdinReader) {
      this.problems.add(`${this.#stdinReader} and ${reader} would both read stdin; give one a file`);
    }
    const isFree = !this.#stdinReader;
    this.#stdinReader ??= reader;
    return isFree;
  }
}

/** What a subcommand gets for these declarations. */
export type ArgumentsOf<F extends Flags> = Arguments<Values<F>>;

export function readArguments<F extends Flags>(flags: F, commandLine: CommandLine): ArgumentsOf<F> {
  const { uses, problems } = commandLine;
  const usesOf = (name: string): Use[] => uses.filter((use) => use.name === name);
  const values = Object.entries(flags).map(([name, flag]) => [name, flag.read(usesOf(name), problems)]);
  return new Arguments(Object.fromEntries(values), commandLine);
}
