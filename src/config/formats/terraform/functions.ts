// The operators and functions that retry settings and requests are commonly written with.
import { add, divide, type HclNumber, isNumber, multiply, negate, remainder, scaled, subtract } from './numbers.ts';
import {
  asBool,
  asJson,
  asNumber,
  asText,
  HclSet,
  type HclValue,
  itemsOf,
  lengthOf,
  MaybeString,
  measure,
  Missing,
  Unknown,
} from './terraform-values.ts';
import { haveOneType, setOf, unify } from './unify.ts';

/** Undefined where the result cannot be told. `source` is the call as it is written. */
type Operation = (args: readonly HclValue[], source: string) => HclValue | undefined;

const unary =
  (operation: (value: HclValue, source: string) => HclValue | undefined): Operation =>
  ([value = null, ...more], source) =>
    more.length === 0 ? operation(value, source) : undefined;

const numeric =
  (operation: (a: HclNumber, b: HclNumber) => HclValue | undefined): Operation =>
  (args) => {
    const [a, b] = args.map(asNumber);
    return a === undefined || b === undefined ? undefined : operation(a, b);
  };

const extreme =
  (isBetter: (a: bigint, b: bigint) => boolean): Operation =>
  (args) => {
    const numbers = args.map(asNumber);
    if (!numbers.every(isNumber) || numbers.length === 0) return undefined;
    return numbers.reduce((best, each) => (isBetter(scaled(each), scaled(best)) ? each : best));
  };

function equal([a = null, b = null]: readonly HclValue[]): boolean | undefined {
  if (a instanceof Unknown || b instanceof Unknown) return undefined;
  if (a === null || b === null) return a === b;
  // Collections of one length are equal only if their types are too.
  if (lengthOf(a) !== lengthOf(b)) return false;
  if (lengthOf(a) !== undefined) return undefined;
  if (a instanceof MaybeString || b instanceof MaybeString) return asText(a) === asText(b) ? undefined : false;
  return isNumber(a) && isNumber(b) ? scaled(a) === scaled(b) : a === b;
}

const not = (value: boolean | undefined): boolean | undefined => (value === undefined ? undefined : !value);

function format([pattern, ...args]: readonly HclValue[]): string | undefined {
  if (typeof pattern !== 'string' || /%(?![dsv])/.test(pattern)) return undefined;
  const pieces = pattern.split(/(%[dsv])/);
  if (pieces.length !== 2 * args.length + 1) return undefined;
  const texts = pieces.map((piece, at) => {
    if (at % 2 === 0) return piece;
    const arg = args[(at - 1) / 2];
    if (piece === '%s' || (piece === '%v' && asNumber(arg) === undefined)) return asText(arg);
    const text = asText(piece === '%d' ? asNumber(arg) : arg);
    // %d refuses a fraction, and %v gives small and large numbers an exponent.
    return (piece === '%d' ? /^-?\d+$/ : /^-?\d{1,6}$/).test(text ?? '') ? text : undefined;
  });
  return texts.includes(undefined) ? undefined : texts.join('').normalize();
}

function toList(value: HclValue, source: string): HclValue | undefined {
  if (value === null || value instanceof Unknown) return value;
  if (value instanceof HclSet) return value.isOrdered ? [...value.items] : undefined;
  return Array.isArray(value) ? unify(value, source) : new Missing(source);
}

function toSet(value: HclValue, source: string): HclValue | undefined {
  const list = toList(value, source);
  return Array.isArray(list) ? setOf(list) : list;
}

function toMap(value: HclValue, source: string): HclValue | undefined {
  if (!(value instanceof Map)) return value === null ? null : undefined;
  const items = unify([...value.values()], source);
  return items && new Map([...value.keys()].map((key, at) => [key, items[at] ?? null]));
}

function coalesce(args: readonly HclValue[], source: string): HclValue | undefined {
  const first = unify(args, source)?.find((arg) => arg !== null && arg !== '');
  // Terraform skips a collection that it fails to convert, as it may one whose items have no type.
  const isUntyped = itemsOf(first)?.every((item) => item === null);
  return isUntyped && args.slice(args.findIndex((arg) => arg !== null) + 1).some((arg) => lengthOf(arg) !== 0)
    ? undefined
    : first;
}

/** A map converts the fallback to the type of its items, even a string to a number. An object does not. */
function asFallback(fallback: HclValue, item: HclValue): HclValue | undefined {
  if (fallback === null || fallback instanceof Unknown || fallback instanceof MaybeString) return fallback;
  if (lengthOf(fallback) === 0 || haveOneType([fallback, item])) return fallback;
  if (lengthOf(fallback) !== undefined) return asText(item) === undefined ? undefined : fallback;
  if (typeof fallback !== 'string') {
    return isNumber(fallback) || typeof fallback === 'boolean' ? new MaybeString(fallback) : undefined;
  }
  if (!/^([-+.\d]*\d[-+.\dep]*|[-+]?inf|true|false)$/i.test(fallback)) return fallback;
  const value = asBool(fallback) ?? asNumber(fallback);
  // 0 and 1 may also become bools.
  return value !== undefined && asText(value) === fallback && !/^[01]$/.test(fallback)
    ? new MaybeString(value)
    : undefined;
}

function lookup([map, key, fallback]: readonly HclValue[]): HclValue | undefined {
  const name = asText(key);
  if (!(map instanceof Map) || name === undefined) return undefined;
  return map.has(name) || fallback === undefined ? map.get(name) : asFallback(fallback, firstItem(map));
}

const firstItem = (map: Map<string, HclValue>): HclValue => map.values().next().value ?? null;

/** Whether Terraform might refuse to give these one type. */
export const mayNotConvert = (values: readonly HclValue[]): boolean =>
  !haveOneType(values) && values.some((value) => value instanceof MaybeString || asText(value) === undefined);

/** Whether Terraform might refuse the types of a call's arguments. */
export function mayBeRefused(name: string, args: readonly HclValue[]): boolean {
  const [first, , fallback] = args;
  if (name === 'lookup') {
    return first instanceof Map && fallback !== undefined && !haveOneType([fallback, firstItem(first)]);
  }
  // A null has a type too.
  if ((name === 'merge' || name.startsWith('to')) && args.includes(null)) return true;
  if (name === 'coalesce') return mayNotConvert(args);
  return ['tolist', 'toset', 'tomap'].includes(name) && mayNotConvert(itemsOf(first) ?? []);
}

function merge(args: readonly HclValue[]): HclValue | undefined {
  const maps = args.filter((arg) => arg !== null);
  return maps.length > 0 && maps.every((map) => map instanceof Map)
    ? new Map(maps.flatMap((map) => [...map]))
    : undefined;
}

function length(value: HclValue): number | undefined {
  // Terraform counts what a reader sees as one character.
  return typeof value === 'string' && /^[ -~]*$/.test(value) ? value.length : lengthOf(value);
}

/** About how many steps a call takes. */
export function costOf(name: string, args: readonly HclValue[]): number {
  const looksInside = !['lookup', 'length', '==', '!='].includes(name);
  return args.reduce((sum: number, arg, at) => {
    if (name === 'lookup' && arg instanceof Map && at === 0) return sum + measure(firstItem(arg)).size;
    if (name === 'merge') return sum + (lengthOf(arg) ?? 0);
    return sum + (looksInside || at === 2 || typeof arg === 'string' ? 4 * measure(arg).size : 1);
  }, 0);
}

export const OPERATIONS = new Map<string, Operation>(
  Object.entries({
    '+': numeric(add),
    '-': (args, source) =>
      args.length === 2 ? numeric(subtract)(args, source) : numeric(negate)([...args, 0], source),
    '*': numeric(multiply),
    '/': numeric(divide),
    '%': numeric(remainder),
    '<': numeric((a, b) => scaled(a) < scaled(b)),
    '>': numeric((a, b) => scaled(a) > scaled(b)),
    '<=': numeric((a, b) => scaled(a) <= scaled(b)),
    '>=': numeric((a, b) => scaled(a) >= scaled(b)),
    '==': equal,
    '!=': (args) => not(equal(args)),
    '!': unary((value) => not(asBool(value))),
    min: extreme((a, b) => a < b),
    max: extreme((a, b) => a > b),
    tonumber: unary((value) => (value === null ? null : asNumber(value))),
    tostring: unary((value) => (value === null ? null : asText(value))),
    tolist: unary(toList),
    toset: unary(toSet),
    tomap: unary(toMap),
    length: unary(length),
    coalesce,
    lookup,
    merge,
    format,
    jsonencode: unary(asJson),
    base64encode: unary((value) => {
      const text = asText(value);
      return text && Buffer.from(text).toString('base64');
    }),
  } satisfies Record<string, Operation>),
);
