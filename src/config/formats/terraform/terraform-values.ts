import { type HclNumber, isNumber, numberText, parseNumber } from './numbers.ts';

/** Something that only Terraform could tell, or that it would refuse. */
export class Unknown {
  constructor(readonly source: string) {}
}

/** What Terraform is sure to refuse, such as an attribute that does not exist. `try` and `can` catch it. */
export class Missing extends Unknown {}

/** A number or bool that Terraform may have turned into a string, to match the type of another value. */
export class MaybeString {
  constructor(readonly value: HclNumber | boolean) {}
}

export class HclSet {
  constructor(
    readonly items: readonly HclValue[],
    /** Terraform sorts strings, numbers and bools. It puts any other items in an order of its own. */
    readonly isOrdered: boolean,
  ) {}
}

/** An array is a list or a tuple, and a Map is a map or an object. */
export type HclValue =
  null | boolean | HclNumber | string | MaybeString | Unknown | HclSet | HclValue[] | Map<string, HclValue>;

/** Undefined if it is no collection. */
export function itemsOf(value: HclValue | undefined): readonly HclValue[] | undefined {
  if (value instanceof Map) return [...value.values()];
  if (value instanceof HclSet) return value.items;
  return Array.isArray(value) ? value : undefined;
}

export function lengthOf(value: HclValue | undefined): number | undefined {
  return value instanceof Map ? value.size : itemsOf(value)?.length;
}

export function asText(value: HclValue | undefined): string | undefined {
  if (value instanceof MaybeString) return asText(value.value);
  if (isNumber(value)) return numberText(value);
  return typeof value === 'string' || typeof value === 'boolean' ? String(value) : undefined;
}

export function asNumber(value: HclValue | undefined): HclNumber | undefined {
  if (value instanceof MaybeString) return asNumber(value.value);
  if (typeof value === 'string') return parseNumber(value);
  return isNumber(value) ? value : undefined;
}

export function asBool(value: HclValue | undefined): boolean | undefined {
  const text = asText(value);
  return text === 'true' || text === 'false' ? text === 'true' : undefined;
}

/** In the order of their bytes, as Terraform has them. */
export function sortedTexts(texts: Iterable<string>): string[] {
  const all = [...texts];
  const hasSurrogates = all.some((text) => /[\ud800-\udfff]/.test(text));
  return all.toSorted(hasSurrogates ? (a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b)) : undefined);
}

/** The pairs that `for` and `for_each` go through. */
export function entriesOf(value: HclValue): [key: HclValue, value: HclValue][] | undefined {
  if (value instanceof Map) return sortedTexts(value.keys()).map((key) => [key, value.get(key) ?? null]);
  if (value instanceof HclSet) return value.items.map((item) => [item, item]);
  return Array.isArray(value) ? [...value.entries()] : undefined;
}

interface Measure {
  /** The steps that it takes to go through all of it, counting a shared part each time that it is used. */
  readonly size: number;
  readonly depth: number;
  /** The first part that is not known. */
  readonly unknown?: Unknown | undefined;
}

const SINGLE: Measure = { size: 1, depth: 0 };
const measures = new WeakMap<object, Measure>();

export function measure(value: HclValue): Measure {
  if (typeof value === 'string') return { size: 1 + (value.length >> 4), depth: 0 };
  if (value instanceof Unknown) return { ...SINGLE, unknown: value };
  if (typeof value !== 'object' || value === null) return SINGLE;
  const known = measures.get(value);
  if (known) return known;
  let [size, depth] = [1, 0];
  let unknown: Unknown | undefined;
  for (const item of itemsOf(value) ?? []) {
    const part = measure(item);
    size += part.size;
    depth = Math.max(depth, part.depth + 1);
    unknown ??= part.unknown;
  }
  if (value instanceof Map) for (const key of value.keys()) size += measure(key).size;
  // A small one is measured again sooner than it is looked up.
  if (size > 8) measures.set(value, { size, depth, unknown });
  return { size, depth, unknown };
}

export const unknownIn = (value: HclValue): Unknown | undefined => measure(value).unknown;

/** The value, or else the unknown that kept it from being worked out. */
export function orUnknown(value: HclValue | undefined, inputs: HclValue, source: string): HclValue {
  return value === undefined ? new Unknown(unknownIn(inputs)?.source ?? source) : value;
}

/** As `jsonencode` gives it: with sorted keys, and escapes for the characters that matter in HTML. */
export function asJson(value: HclValue): string | undefined {
  if (value instanceof Unknown || value instanceof MaybeString) return undefined;
  if (value instanceof HclSet) return value.isOrdered ? asJson([...value.items]) : undefined;
  if (typeof value === 'string') {
    return JSON.stringify(value).replaceAll(
      /[<>&\u2028\u2029]/g,
      (sign) => `\\u${sign.charCodeAt(0).toString(16).padStart(4, '0')}`,
    );
  }
  const parts = entriesOf(value)?.map(([key, item]) => {
    const text = asJson(item);
    return text && value instanceof Map ? `${asJson(key)}:${text}` : text;
  });
  if (!parts) return value === null ? 'null' : asText(value);
  if (parts.includes(undefined)) return undefined;
  return value instanceof Map ? `{${parts.join(',')}}` : `[${parts.join(',')}]`;
}
