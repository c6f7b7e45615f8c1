// A flag is declared once, under its name in camel case. Parsing, help and completion all come from that.
import type { Problems, Written } from '../../common/problems.ts';
import { parseChoice } from '../../common/values.ts';

interface Description {
  /** Such as `-o`. */
  readonly short?: string;
  /** Other long names, which help does not list. */
  readonly aliases?: readonly string[];
  /** Absent for a variant of another flag, which help does not list. */
  readonly help?: string;
  /** Its line in `-h`, which lists only the flags that have one. */
  readonly brief?: string;
  /** Flags, or `flag=value`, that are refused beside it. If one of the two comes from a flags file, it gives way instead. */
  readonly excludes?: readonly string[];
  /** Flags, or `operands`, that set the same thing. If one of the two comes from a flags file, it gives way. */
  readonly replaces?: readonly string[];
  /** It would have no effect without one of these, and so is refused, unless it comes from a flags file. */
  readonly needs?: readonly string[];
}

interface ValueDescription extends Description {
  /** What help calls its value. A `file` or `dir` completes as one. */
  readonly value: string;
  /** What a shell offers for its value. */
  readonly choices?: readonly string[];
  /** A second use is refused. Otherwise the last wins, as in gcloud and curl. */
  readonly once?: boolean;
  /** Its value goes to a process, and so need not be UTF-8. */
  readonly takesBytes?: boolean;
}

interface Parsed<T> extends ValueDescription {
  readonly parse: (text: string) => T;
}

export interface Flag<T = unknown> extends Description, Partial<ValueDescription> {
  readonly heading?: string;
  /** Each use adds to its value. */
  readonly accumulates?: boolean;
  /** Turns every use of the flag into its value. A value that is refused goes into `problems`, and counts as absent. */
  readonly read: (uses: readonly Written[], problems: Problems) => T;
}

export type Flags = Readonly<Record<string, Flag>>;
export type Values<F extends Flags> = { readonly [Name in keyof F]: ReturnType<F[Name]['read']> };

export const longName = (name: string): string => `--${name.replaceAll(/[A-Z]/g, '-$&').toLowerCase()}`;

export function spellingsOf(name: string, { short, aliases = [] }: Flag): string[] {
  return [longName(name), ...aliases, ...(short ? [short] : [])];
}

export function findFlag(flags: Flags, spelling: string): [name: string, flag: Flag] | undefined {
  return Object.entries(flags).find(([name, flag]) => spellingsOf(name, flag).includes(spelling));
}

/** A flag without a value. */
export function toggle(description: Description): Flag<boolean> {
  return { ...description, read: (uses) => uses.length > 0 };
}

/** A flag whose value can be parsed only with others in hand. */
export function unparsed(description: ValueDescription): Flag<Written | undefined> {
  return {
    ...description,
    read([first, ...later], problems) {
      if (description.once && later[0]) problems.add(`${later[0].label} is given twice, and takes one value; keep one`);
      return later.at(-1) ?? first;
    },
  };
}

export function optional<T>(description: Parsed<T>): Flag<T | undefined> {
  const { read } = unparsed(description);
  return { ...description, read: (uses, problems) => problems.parse(read(uses, problems), description.parse) };
}

export function text(description: ValueDescription): Flag<string | undefined> {
  return optional({ ...description, parse: String });
}

export function choice<T extends string>(choices: readonly T[], description: ValueDescription): Flag<T | undefined> {
  return optional({ ...description, choices, parse: parseChoice(choices) });
}

/** The default is spelt as a user would type it, and help shows it. */
export function withDefault<T>(fallback: string, description: Parsed<T>): Flag<T> {
  const { read } = optional(description);
  return {
    ...description,
    help: `${description.help} (${fallback})`,
    read: (uses, problems) => read(uses, problems) ?? description.parse(fallback),
  };
}

/** Every use counts. */
export function repeated<T>(description: Parsed<T>): Flag<T[]> {
  return {
    ...description,
    accumulates: true,
    read: (uses, problems) => uses.flatMap((use) => problems.parse(use, (item) => [description.parse(item)]) ?? []),
  };
}

/** A list with commas, to which each use adds. */
export function unparsedList(description: ValueDescription): Flag<Written | undefined> {
  return {
    ...description,
    accumulates: true,
    read: (uses) => uses[0] && { ...uses[0], text: uses.map((use) => use.text).join(',') },
  };
}

/** Puts flags under a heading in help. */
export function under<F extends Flags>(heading: string, flags: F): F {
  const headed = Object.entries(flags).map(([name, flag]) => [name, { ...flag, heading }]);
  return { ...flags, ...Object.fromEntries(headed) };
}
