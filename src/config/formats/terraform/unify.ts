// Terraform converts the results of a conditional, and the items of a collection, to one type. Values here carry no
// types, so whatever the conversion might change becomes a MaybeString or an Unknown.
import { isNumber, scaled } from './numbers.ts';
import {
  asJson,
  asText,
  HclSet,
  type HclValue,
  itemsOf,
  MaybeString,
  sortedTexts,
  Unknown,
} from './terraform-values.ts';

/** A null, an unknown and the items of an empty collection may have any type. */
type Kind = 'number' | 'bool' | 'string' | 'list' | 'set' | 'map' | 'any';

function kindOf(value: HclValue): Kind {
  if (isNumber(value)) return 'number';
  if (typeof value === 'boolean') return 'bool';
  if (typeof value === 'string') return 'string';
  if (value instanceof Map) return 'map';
  if (value instanceof HclSet) return 'set';
  return Array.isArray(value) ? 'list' : 'any';
}

/** Equal for values of one type. Undefined if a part may have any. */
function shapeOf(value: HclValue): string | undefined {
  const kind = kindOf(value);
  const shapes = itemsOf(value)?.map(shapeOf);
  if (!shapes) return kind === 'any' ? undefined : kind;
  if (shapes.length === 0 || shapes.includes(undefined)) return undefined;
  const keys = value instanceof Map ? [...value.keys()] : [];
  return `${kind}(${shapes
    .map((shape, at) => JSON.stringify(keys[at] ?? at) + shape)
    .toSorted()
    .join()})`;
}

export function haveOneType(values: readonly HclValue[]): boolean {
  const shapes = new Set(values.map(shapeOf));
  return values.length < 2 || (shapes.size === 1 && !shapes.has(undefined));
}

/** The kinds that are found at each depth. */
function kindsByDepth(values: readonly HclValue[]): Set<Kind>[] {
  const levels: Set<Kind>[] = [];
  let hasAny = false;
  for (let level = values; level.length > 0; level = level.flatMap((value) => itemsOf(value) ?? [])) {
    const kinds = new Set(level.map(kindOf));
    if (hasAny) kinds.add('any');
    levels.push(kinds);
    hasAny = kinds.has('any') || level.some((value) => itemsOf(value)?.length === 0);
  }
  return levels;
}

function loosened(value: HclValue, levels: readonly Set<Kind>[], depth: number, source: string): HclValue {
  const has = (kind: Kind): boolean => levels[depth]?.has(kind) ?? false;
  const inner = (item: HclValue): HclValue => loosened(item, levels, depth + 1, source);
  if (isNumber(value) || typeof value === 'boolean') {
    if (depth === 0 && has('string')) return asText(value) ?? new Unknown(source);
    return has('string') || has('any') ? new MaybeString(value) : value;
  }
  if (value instanceof Map) return new Map([...value].map(([key, item]) => [key, inner(item)]));
  const items = itemsOf(value);
  if (!items?.length) return value;
  // A list may become a set, or a set a list.
  if (has('any') || (has('list') && has('set'))) return new Unknown(source);
  if (!(value instanceof HclSet)) return items.map(inner);
  // As strings, its items would be in another order.
  return items.every((item) => inner(item) === item) ? value : new Unknown(source);
}

/** Undefined if they are sure to have no type in common. */
export function unify(values: readonly HclValue[], source: string): HclValue[] | undefined {
  if (haveOneType(values)) return [...values];
  const levels = kindsByDepth(values);
  const kinds = [...(levels[0] ?? [])].filter((kind) => kind !== 'any');
  const fit =
    kinds.length < 2 ||
    kinds.every((kind) => kind === 'list' || kind === 'set') ||
    (kinds.includes('string') && kinds.every((kind) => kind === 'string' || kind === 'number' || kind === 'bool'));
  return fit ? values.map((value) => loosened(value, levels, 0, source)) : undefined;
}

/** A set of items that have one type already. Undefined if it cannot be told which of them are equal. */
export function setOf(items: readonly HclValue[]): HclSet | undefined {
  if (items.every((item) => typeof item === 'string')) return new HclSet(sortedTexts(new Set(items)), true);
  const byJson = new Map(items.map((item) => [asJson(item), item]));
  if (byJson.has(undefined)) return undefined;
  const distinct = [...byJson.values()];
  if (!distinct.every(isNumber)) return new HclSet(distinct, distinct.length < 2);
  return new HclSet(
    distinct.toSorted((a, b) => (scaled(a) < scaled(b) ? -1 : 1)),
    true,
  );
}
