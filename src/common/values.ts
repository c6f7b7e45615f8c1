import { BadValue } from './problems.ts';
import { suggestName } from './suggest.ts';
import { listWords } from './words.ts';

/** Takes what gcloud takes: a sign, leading zeros, surrounding spaces and `_` between digits. */
export function parseInteger(text: string): number {
  if (!/^[+-]?\d+(_\d+)*$/.test(text.trim())) throw new BadValue('not a whole number; use one such as 3');
  const value = Number(text.replaceAll('_', ''));
  if (!Number.isSafeInteger(value)) throw new BadValue(`too large; the most is ${Number.MAX_SAFE_INTEGER}`);
  return value + 0; // -0 becomes 0
}

export function parseOneTo(most: number, text: string): number {
  const value = parseInteger(text);
  if (value < 1 || value > most) throw new BadValue(`use 1 to ${most}`);
  return value;
}

export function parseCount(text: string): number {
  const value = parseInteger(text);
  if (value < 0) throw new BadValue('cannot be negative; use 0 or more');
  return value;
}

export function parseChoice<Choice extends string>(choices: readonly Choice[]): (text: string) => Choice {
  return (text) => {
    const choice = choices.find((name) => name === text);
    if (!choice) throw new BadValue(`unknown; ${suggestName(text, choices)}`);
    return choice;
  };
}

export function splitList(text: string): string[] {
  return text
    .split(',')
    .map((item) => item.trim())
    .filter(Boolean);
}

const MOST_ITEMS_NAMED = 10;

function listSome(items: readonly string[]): string {
  const others = items.length - MOST_ITEMS_NAMED;
  return listWords(others > 0 ? [...items.slice(0, MOST_ITEMS_NAMED), `${others} more`] : items, 'and');
}

/** Parses each item of a comma-separated list, and reports all the bad ones together. */
export function parseList<T>(text: string, parseItem: (item: string) => T): T[] {
  const items = splitList(text);
  if (items.length === 0) throw new BadValue('the list is empty; give one or more, with commas between');
  const itemsByRule = new Map<string, string[]>();
  const values = items.flatMap((item) => {
    try {
      return [parseItem(item)];
    } catch (error) {
      if (!(error instanceof BadValue)) throw error;
      const bad = itemsByRule.get(error.message) ?? [];
      itemsByRule.set(error.message, bad);
      bad.push(`'${item}'`);
      return [];
    }
  });
  const rules = [...itemsByRule].map(([rule, bad]) =>
    items.length > 1 ? `${bad.length > 1 ? 'each of ' : ''}${listSome(bad)} is ${rule}` : rule,
  );
  if (rules.length > 0) throw new BadValue(rules.join(' Also, '));
  return values;
}

/** As gcloud reads a map such as `--headers`: `A=1,B=2`, where a leading `^;^` picks another separator. */
export function splitGcloudMap(text: string): [key: string, value: string][] {
  const [, separator = ',', list = ''] = /^(?:\^([^^]+)\^)?(.*)$/s.exec(text) ?? [];
  const pairs = list.split(separator).filter(Boolean);
  const entries = pairs.map((pair): [string, string] => {
    const equals = pair.indexOf('=');
    if (equals >= 0) return [pair.slice(0, equals).trim(), pair.slice(equals + 1)];
    throw new BadValue('a header in --headers has no =; write A=1,B=2, or ^;^A=1,2;B=3 to keep commas');
  });
  return [...new Map(entries)];
}
