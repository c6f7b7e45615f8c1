// Turns a flag's value in a file into what would be typed. The errors never show a value, which may be a secret.
import { BadValue } from '../../common/problems.ts';
import type { Tree } from '../../config/formats/tree.ts';
import type { Flag } from '../flags/flag.ts';

export interface Value {
  readonly text: string;
  readonly line: number;
}

/** How the flags that take a map spell one pair. `^\0^` is gcloud's way to keep the commas in a value. */
const PAIRS: Readonly<Record<string, (key: string, value: string) => string>> = {
  header: (key, value) => `${key}: ${value}`,
  headers: (key, value) => `^\0^${key}=${value}`,
};
/** A list is one value for these, with commas between its items. */
const JOINED = new Set(['delay', 'outcomes']);
const NEEDS_QUOTES = 'takes text here, not a map or a list; put the value in quotes';

function scalarOf({ text, members, items, unknown }: Tree): string {
  if (members ?? items ?? unknown) throw new BadValue(NEEDS_QUOTES);
  if (text === undefined) throw new BadValue('needs a value; put one after the colon, in quotes if it starts with #');
  if (/[\0\ufffd]/.test(text)) throw new BadValue('has a value that is not text; save the file as UTF-8');
  return text;
}

function switchValues({ text = 'true', members, items, unknown, line }: Tree): Value[] {
  if ((members ?? items ?? unknown) || !/^(true|false)$/i.test(text)) {
    throw new BadValue('takes no value; write nothing after the colon, or true or false');
  }
  return /^true$/i.test(text) ? [{ text: '', line }] : [];
}

function itemValues(name: string, item: Tree): Value[] {
  const spell = PAIRS[name];
  if (!spell || !item.members) return [{ text: scalarOf(item), line: item.line }];
  return item.members.map((pair) => ({ text: spell(pair.key, scalarOf(pair)), line: pair.line }));
}

/** One for each use of the flag. A switch that is `false` has none. */
export function valuesOf(name: string, flag: Flag, entry: Tree): Value[] {
  const { items, line } = entry;
  if (!flag.value) return switchValues(entry);
  if (!items) return itemValues(name, entry);
  if (JOINED.has(name)) return [{ text: items.map(scalarOf).join(','), line }];
  // Its items would be run together, so that [1, 2] was sent as 12.
  if (name === 'json') throw new BadValue(NEEDS_QUOTES);
  if (!flag.accumulates && items.length > 1) throw new BadValue('takes one value; keep one, or put it all in quotes');
  return items.flatMap((item) => itemValues(name, item));
}
