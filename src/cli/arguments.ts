import type { Problems, Written } from '../common/problems.ts';
import { listWords } from '../common/words.ts';
import type { Messages } from '../report/messages.ts';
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
  readonly messages: Messages;
  /** After an unknown flag, there is no telling which words are operands. */
  readonly hasUnknownFlag: boolean;
  /** It is `retryctl [flags] -- COMMAND`, with no subcommand. */
  readonly isShortForm?: boolean;
  /** The flag that has read stdin already. */
  stdinReader?: string | undefined;
}

export const isStdinPath = (path: string): boolean => path === '-' || path === '/dev/stdin';

/** What a subcommand was given. `flags` has each flag's value, under the name that it was declared with. */
export interface Arguments<V> extends CommandLine {
  readonly flags: V;
  /** Every use of these flags, in the order in which they were typed. */
  usesOf<Name extends keyof V>(...names: readonly Name[]): Use<Name>[];
  /** Whether any of these flags was given, even with a value that was refused. */
  has(...names: readonly (keyof V)[]): boolean;
  complainOfOperands(message: string): void;
  /** Whether `reader` may read this path. Only one thing can read stdin. */
  mayRead(path: string, reader: string): boolean;
}

/** What a subcommand gets for these declarations. */
export type ArgumentsOf<F extends Flags> = Arguments<Values<F>>;

/** Whether a use is the `flag` or `flag=value` of a declaration. */
export const isTerm = ({ name, text }: Use, term: string): boolean => term === name || term === `${name}=${text}`;

function refuseCombinations(flags: Flags, { uses, problems }: CommandLine): void {
  const lastUses = [...new Map(uses.map((use) => [use.name, use])).values()];
  for (const { name, label } of lastUses) {
    const { excludes = [], needs = [] } = flags[name] ?? {};
    for (const term of excludes.filter((each) => lastUses.some((use) => isTerm(use, each)))) {
      problems.add(`${label} cannot be used with ${longName(term).replace('=', ' ')}; keep one`);
    }
    const isTyped = uses.some((use) => use.name === name && !use.place);
    if (isTyped && needs.length > 0 && !uses.some((use) => needs.includes(use.name))) {
      problems.add(`${label} has no effect without ${listWords(needs.map(longName), 'or')}; add that, or drop it`);
    }
  }
}

export function readArguments<F extends Flags>(flags: F, commandLine: CommandLine): ArgumentsOf<F> {
  const { uses, problems } = commandLine;
  const usesOf = <Name>(...names: readonly Name[]): Use<Name>[] =>
    uses.filter((use): use is Use & Use<Name> => names.some((name) => name === use.name));
  const values = Object.entries(flags).map(([name, flag]) => [name, flag.read(usesOf(name), problems)]);
  refuseCombinations(flags, commandLine);
  commandLine.messages.label = usesOf('label').at(-1)?.text;
  return {
    ...commandLine,
    flags: Object.fromEntries(values),
    usesOf,
    has: (...names) => usesOf(...names).length > 0,
    complainOfOperands: (message) => (commandLine.hasUnknownFlag ? undefined : problems.add(message)),
    mayRead(path, reader) {
      if (!isStdinPath(path)) return true;
      const earlier = this.stdinReader;
      if (earlier) problems.add(`${earlier} and ${reader} would both read stdin; give one a file`);
      this.stdinReader ??= reader;
      return !earlier;
    },
  };
}
