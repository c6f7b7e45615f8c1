// An expression has the value that Terraform would give it, or is Unknown. scripts/terraform/compare.mjs tests that.
import { DEEPEST_NESTING } from '../unreadable-error.ts';
import { costOf, mayBeRefused, mayNotConvert, OPERATIONS } from './functions.ts';
import { parseNumber } from './numbers.ts';
import type { Budget } from './step-budget.ts';
import type { Expression, ExpressionOf, Step } from './syntax.ts';
import {
  asBool,
  asNumber,
  asText,
  entriesOf,
  HclSet,
  type HclValue,
  itemsOf,
  measure,
  Missing,
  orUnknown,
  Unknown,
} from './terraform-values.ts';
import { haveOneType, unify } from './unify.ts';

interface Binding {
  readonly name: string | undefined;
  readonly value: HclValue;
  readonly outer: Binding | undefined;
}

export interface Scope {
  /** Gives `var.NAME` and `local.NAME`, which are worked out only when they are asked for. */
  readonly module: (root: string, name: string) => HclValue | undefined;
  readonly budget: Budget;
  /** Iterators, such as `each`. */
  readonly bound?: Binding | undefined;
  /** Inside `try` or `can`, where an error in any part decides the result: the first part that failed, or may have. */
  readonly guard?: { failure?: Unknown } | undefined;
}

/** For an expression that may refer to nothing. */
export const fixedScope = (budget: Budget): Scope => ({ module: () => undefined, budget });

export const binding = ({ module, budget, bound, guard }: Scope, name: string | undefined, value: HclValue): Scope => ({
  module,
  budget,
  bound: { name, value, outer: bound },
  guard,
});

/** Locals that double each other would otherwise use up the budget, even where nothing reads the result. */
const LARGEST_VALUE = 1 << 18;

function boundValue(name: string, { bound, budget }: Scope): HclValue | undefined {
  for (let each = bound; each; each = each.outer) {
    if (each.name === name) return each.value;
    budget.spend(0.1);
  }
  return undefined;
}

/** The value, or a Missing if Terraform is sure to refuse any part, or an Unknown if it might. */
function attempt(expression: Expression, scope: Scope): HclValue {
  const guard: Scope['guard'] = {};
  const value = evaluate(expression, { ...scope, guard });
  return guard.failure ?? value;
}

/** For a part whose errors Terraform may overlook. */
const aside = (expression: Expression, scope: Scope): HclValue =>
  scope.guard ? attempt(expression, scope) : evaluate(expression, scope);

/** These take on the type of the other result, and leave it as it is. */
const isUntyped = ({ text }: Expression): boolean => text === 'null' || text === '[]' || text === '{}';

function conditional({ args, text }: ExpressionOf<'call'>, scope: Scope): HclValue | undefined {
  const [test, ...results] = args;
  const condition = test ? evaluate(test, scope) : null;
  const isTrue = asBool(condition);
  const [chosen, other] = isTrue ? results : results.toReversed();
  if (isTrue === undefined || !chosen || !other) return orUnknown(undefined, condition, text);
  const value = evaluate(chosen, scope);
  if (chosen.text === 'null' || other.text === 'null' || value instanceof Unknown) return value;
  // An error anywhere in the other result keeps it from turning a number into a string.
  const otherValue = asText(value) === undefined ? aside(other, scope) : attempt(other, scope);
  const items = isUntyped(other) && itemsOf(value);
  if (items && !scope.guard && value instanceof Map === otherValue instanceof Map) {
    scope.budget.spend(items.length);
    if (items.length < 2 || value instanceof HclSet) return value;
    scope.budget.spend(measure(value).size);
    if (haveOneType(items)) return value;
  }
  const both = [value, otherValue];
  scope.budget.spend(4 * measure(both).size);
  return scope.guard && mayNotConvert(both) ? undefined : unify(both, text)?.[0];
}

function logic({ name, args, text }: ExpressionOf<'call'>, scope: Scope): HclValue {
  const operands = args.map((arg) => aside(arg, scope));
  const bools = operands.map(asBool);
  const decisive = name === '||';
  if (!bools.includes(undefined)) return bools.includes(decisive) ? decisive : !decisive;
  // Whether an error on the right counts depends on the version of Terraform.
  return orUnknown(bools[0] === decisive && !scope.guard ? decisive : undefined, operands, text);
}

function call(expression: ExpressionOf<'call'>, scope: Scope): HclValue | undefined {
  const { name, args, text } = expression;
  if (name === '?') return conditional(expression, scope);
  if (name === '&&' || name === '||') return logic(expression, scope);
  if (name === 'try' || name === 'can') {
    for (const arg of args) {
      const value = attempt(arg, scope);
      if (!(value instanceof Missing)) return name === 'try' || value instanceof Unknown ? value : true;
    }
    return name === 'can' ? false : undefined;
  }
  const operation = OPERATIONS.get(name);
  if (!operation || args.length === 0) return undefined;
  const values = args.map((arg) => evaluate(arg, scope));
  scope.budget.spend(costOf(name, values));
  // A written null, unlike a variable's, has no type to refuse.
  const typed = name === 'lookup' && args[2]?.text === 'null' ? values.slice(0, 2) : values;
  return orUnknown(scope.guard && mayBeRefused(name, typed) ? undefined : operation(values, text), values, text);
}

function lookUp(collection: HclValue, key: HclValue, source: string): HclValue | undefined {
  const name = asText(key);
  if (name === undefined) return undefined;
  let found: HclValue | undefined;
  if (collection instanceof Map) found = collection.get(name);
  if (Array.isArray(collection)) {
    const index = asText(asNumber(key)) ?? '';
    if (!/^\d+$/.test(index)) return /^[a-z_]{4}/i.test(name) ? new Missing(source) : undefined;
    found = collection[Number(index)];
  }
  return found === undefined ? new Missing(source) : found;
}

function follow(start: HclValue, steps: readonly Step[], source: string, scope: Scope): HclValue {
  let value = start;
  scope.budget.spend(steps.length);
  for (const [at, step] of steps.entries()) {
    if (value instanceof Unknown) break;
    if (typeof step === 'string') return orUnknown(splat(value, steps.slice(at), source, scope), null, source);
    const key = evaluate(step, scope);
    scope.budget.spend(measure(key).size);
    value = orUnknown(lookUp(value, key, source), key, source);
  }
  return value;
}

function splat(value: HclValue, [form, ...rest]: readonly Step[], source: string, scope: Scope): HclValue | undefined {
  // The older form, `.*`, takes only some of the steps. A null list is an error, and any other null is empty.
  if (form === '.*' || rest.includes('[*]') || (value === null && scope.guard)) return undefined;
  if (value instanceof HclSet && !value.isOrdered) return undefined;
  const items = value instanceof Map ? [value] : (itemsOf(value) ?? (value === null ? [] : [value]));
  if (items.length === 0 && rest.length > 0 && scope.guard) return undefined;
  scope.budget.spend(items.length);
  const results = items.map((item) => follow(item, rest, source, scope));
  return (scope.guard && results.find((result) => result instanceof Unknown)) || results;
}

function traversal({ start, steps, text }: ExpressionOf<'traversal'>, scope: Scope): HclValue | undefined {
  const [first] = steps;
  scope.budget.spendOn(text);
  if (start.kind !== 'name' || boundValue(start.text, scope) !== undefined) {
    return follow(evaluate(start, scope), steps, text, scope);
  }
  const value =
    typeof first === 'object' && first.kind === 'literal' ? scope.module(start.text, first.text) : undefined;
  // An error in a local is not one that `try` catches.
  if (value instanceof Missing) return new Unknown(value.source);
  return value === undefined ? undefined : follow(value, steps.slice(1), text, scope);
}

function objectOf(entries: readonly (readonly HclValue[])[], text: string): HclValue {
  const object = new Map<string, HclValue>();
  for (const [key = null, value = null] of entries) {
    const name = asText(key);
    if (name === undefined) return orUnknown(undefined, key, text);
    object.set(name, value);
  }
  return object;
}

function forExpression(loop: ExpressionOf<'for'>, scope: Scope): HclValue | undefined {
  const collection = evaluate(loop.collection, scope);
  const entries = entriesOf(collection);
  if (!entries) return orUnknown(undefined, collection, loop.text);
  scope.budget.spend(2 * entries.length);
  if (collection instanceof HclSet && !collection.isOrdered && !loop.key) return undefined;
  // Terraform tries the test once by itself, so it may refuse it even with nothing to go through.
  if (loop.test && entries.length === 0 && scope.guard) return undefined;

  const rows: HclValue[][] = [];
  for (const [key, value] of entries) {
    const inner = binding(binding(scope, loop.keyName, key), loop.valueName, value);
    const test = loop.test ? evaluate(loop.test, inner) : true;
    const isWanted = asBool(test);
    if (isWanted === undefined) return orUnknown(undefined, test, loop.text);
    if (isWanted) rows.push([loop.key ? evaluate(loop.key, inner) : null, evaluate(loop.value, inner)]);
  }
  if (!loop.key) return rows.map(([, value = null]) => value);
  const object = objectOf(rows, loop.text);
  // A key that comes twice is an error.
  return object instanceof Map && object.size < rows.length ? undefined : object;
}

function template({ parts, text }: ExpressionOf<'template' | 'tuple'>, scope: Scope): HclValue | undefined {
  const values = parts.map((part) => evaluate(part, scope));
  // A string that is one interpolation and nothing else keeps that value's type.
  if (values.length === 1) return values[0];
  const texts = values.map(asText);
  if (texts.includes(undefined)) return orUnknown(undefined, values, text);
  scope.budget.spend(measure(values).size);
  return texts.join('').normalize();
}

function valueOf(expression: Expression, scope: Scope): HclValue | undefined {
  switch (expression.kind) {
    case 'literal':
      return expression.value;
    case 'number':
      scope.budget.spend(2 + expression.text.length);
      return parseNumber(expression.text);
    case 'name':
      scope.budget.spendOn(expression.text);
      return boundValue(expression.text, scope);
    case 'template':
      return template(expression, scope);
    case 'tuple':
      return expression.parts.map((part) => evaluate(part, scope));
    case 'object':
      return objectOf(
        expression.entries.map((entry) => entry.map((part) => evaluate(part, scope))),
        expression.text,
      );
    case 'call':
      return call(expression, scope);
    case 'traversal':
      return traversal(expression, scope);
    case 'for':
      return forExpression(expression, scope);
    default:
      return undefined;
  }
}

function isWithinLimits(value: HclValue): boolean {
  const { size, depth } = measure(value);
  return size <= LARGEST_VALUE && depth <= DEEPEST_NESTING;
}

export function evaluate(expression: Expression, scope: Scope): HclValue {
  const { budget, guard } = scope;
  budget.spend(1);
  budget.depth += 1;
  const found = budget.depth > 2 * DEEPEST_NESTING ? undefined : valueOf(expression, scope);
  budget.depth -= 1;
  const value = found !== undefined && isWithinLimits(found) ? found : new Unknown(expression.text);
  if (guard && value instanceof Unknown) guard.failure ??= value;
  return value;
}
