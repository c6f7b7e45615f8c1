// Evaluates a resource's block into a tree.
import type { Tree } from '../tree.ts';
import { binding, evaluate, type Scope } from './evaluate.ts';
import { NUMBER_FIELDS, RETRY_BLOCKS } from './provider-schemas.ts';
import { REPORT_STEPS } from './step-budget.ts';
import { type Attribute, attributeOf, type Block } from './syntax.ts';
import {
  asNumber,
  asText,
  entriesOf,
  type HclValue,
  itemsOf,
  measure,
  Unknown,
  unknownIn,
} from './terraform-values.ts';

const META_ARGUMENTS = new Set(['for_each', 'count', 'depends_on', 'provider']);
const TREE_STEPS = 3;
/** Any more must be unknown or repeated, and each gets a finding. */
const MOST_RETRY_FIELDS = 5;

function treeOfValue(key: string, line: number, value: HclValue, source: string): Tree {
  if (value === null) return { key, line };
  if (value instanceof Unknown) return { key, line, unknown: value.source };
  if (value instanceof Map) {
    return { key, line, members: [...value].map(([name, item]) => treeOfValue(name, line, item, source)) };
  }
  const items = itemsOf(value)?.map((item) => treeOfValue('', line, item, source));
  if (items) return { key, line, items };
  const text = asText(value);
  return text === undefined ? { key, line, unknown: source } : { key, line, text };
}

/** Converts to the field's type. What Terraform would refuse gets a text that no service takes either. */
function retrySetting(name: string, value: HclValue, source: string): HclValue {
  if (itemsOf(value)) return value instanceof Map ? '{…}' : '[…]';
  if (!NUMBER_FIELDS.has(name) || typeof value !== 'string') return value;
  return asNumber(value) ?? (/^[-+]?[\d.]+([ep][-+]?\d+)?$/i.test(value) ? new Unknown(source) : `"${value}"`);
}

function treeOfAttribute({ name, line, value: expression }: Attribute, blockType: string, scope: Scope): Tree {
  const written = evaluate(expression, scope);
  const value = RETRY_BLOCKS.has(blockType) ? retrySetting(name, written, expression.text) : written;
  scope.budget.spend(TREE_STEPS * (measure(value).size + measure(name).size));
  // The provider leaves an empty string out of its request.
  return treeOfValue(name, line, value === '' ? null : value, expression.text);
}

/** Adds an iterator, such as `each`, to a scope. */
export function iterating(scope: Scope, iterator: string, fields: Readonly<Record<string, HclValue>>): Scope {
  scope.budget.spend(5);
  return binding(scope, iterator, new Map(Object.entries(fields)));
}

function expandDynamic(block: Block, scope: Scope): Tree[] {
  const [key = ''] = block.labels;
  const forEach = attributeOf(block, 'for_each');
  const collection = forEach ? evaluate(forEach, scope) : null;
  const entries = entriesOf(collection);
  const content = block.blocks.find(({ type }) => type === 'content');
  scope.budget.spend(block.attributes.length + block.blocks.length);
  if (!entries || !content) return [{ key, line: block.line, unknown: unknownIn(collection)?.source ?? 'for_each' }];
  const iterator = attributeOf(block, 'iterator')?.text ?? key;
  return entries.map(([index, value]) =>
    treeOfBlock({ ...content, type: key }, iterating(scope, iterator, { key: index, value })),
  );
}

export function treeOfBlock({ type, line, attributes, blocks }: Block, scope: Scope): Tree {
  const fields = attributes.length + blocks.length;
  scope.budget.spend(TREE_STEPS * (fields + measure(type).size));
  if (RETRY_BLOCKS.has(type)) scope.budget.spend(REPORT_STEPS * Math.max(0, fields - MOST_RETRY_FIELDS));
  const values = attributes
    .filter(({ name }) => type !== 'resource' || !META_ARGUMENTS.has(name))
    .map((attribute) => treeOfAttribute(attribute, type, scope));
  const nested = blocks.flatMap((block) => {
    if (RETRY_BLOCKS.has(type)) return { key: block.type, line: block.line, text: '{…}' };
    return block.type === 'dynamic' ? expandDynamic(block, scope) : treeOfBlock(block, scope);
  });
  return { key: type, line, members: [...values, ...nested] };
}
