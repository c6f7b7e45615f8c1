// Converts a variable's value to its declared type.
import { evaluate, fixedScope } from './evaluate.ts';
import type { Budget } from './step-budget.ts';
import type { Expression } from './syntax.ts';
import {
  asBool,
  asNumber,
  asText,
  HclSet,
  type HclValue,
  itemsOf,
  measure,
  orUnknown,
  Unknown,
} from './terraform-values.ts';
import { setOf, unify } from './unify.ts';

const PRIMITIVES = new Map<string, (value: HclValue) => HclValue | undefined>([
  ['any', (value) => value],
  ['string', asText],
  ['number', asNumber],
  ['bool', asBool],
]);
const ANY: Expression = { kind: 'name', text: 'any' };

/** `source` names the variable. */
export function convert(whole: HclValue, wholeType: Expression | undefined, source: string, budget: Budget): HclValue {
  function to(value: HclValue, type: Expression): HclValue {
    budget.spend(typeof value === 'string' ? 2 + (value.length >> 4) : 2);
    if (value === null || value instanceof Unknown) return value;
    return orUnknown(converted(value, type), value, source);
  }

  function attribute(value: HclValue | undefined, type: Expression): HclValue {
    if (type.kind !== 'call' || type.name !== 'optional') {
      return value === undefined ? new Unknown(source) : to(value, type);
    }
    const [inner = ANY, fallback] = type.args;
    return to(value ?? (fallback ? evaluate(fallback, fixedScope(budget)) : null), inner);
  }

  function itemsAs(items: readonly HclValue[], type: Expression): HclValue[] | undefined {
    const each = items.map((item) => to(item, type));
    budget.spendOn(type.text);
    if (!/\bany\b/.test(type.text)) return each;
    budget.spend(4 * measure(each).size);
    return unify(each, source);
  }

  function converted(value: HclValue, type: Expression): HclValue | undefined {
    const primitive = type.kind === 'name' && PRIMITIVES.get(type.text);
    if (primitive) return primitive(value);
    const [name, inner = ANY] = type.kind === 'call' ? [type.name, type.args[0]] : [type.text];
    if (value instanceof Map) {
      if (name === 'object' && inner.kind === 'object') {
        return new Map(inner.entries.map(([{ text }, part]) => [text, attribute(value.get(text), part)]));
      }
      const items = name === 'map' ? itemsAs([...value.values()], inner) : undefined;
      return items && new Map([...value.keys()].map((key, at) => [key, items[at] ?? null]));
    }
    const items = itemsOf(value);
    if (!items || (value instanceof HclSet && !value.isOrdered && name !== 'set')) return undefined;
    if (name === 'tuple' && inner.kind === 'tuple' && inner.parts.length === items.length) {
      return inner.parts.map((part, at) => to(items[at] ?? null, part));
    }
    const list = name === 'list' || name === 'set' ? itemsAs(items, inner) : undefined;
    if (!list || name === 'list') return list;
    budget.spend(4 * measure(list).size);
    return setOf(list);
  }

  return to(whole, wholeType ?? ANY);
}
