// The output of `terraform show -json`, for a plan or for the state. Terraform has evaluated everything in it.
import { itemsAt, member, type Tree } from '../tree.ts';
import { RETRY_BLOCKS } from './provider-schemas.ts';
import type { Resource } from './resources.ts';
import { type Budget, REPORT_STEPS } from './step-budget.ts';

const SERVICE_RESOURCE = /^(google|alicloud)_/;
const UNKNOWN = '(known after apply)';

const textAt = (tree: Tree | undefined, path: string): string => member(tree, path)?.text ?? '';
const byKey = (tree: Tree | undefined): Map<string, Tree> => new Map(tree?.members?.map((part) => [part.key, part]));

const sizeOf = ({ items, members }: Tree): number =>
  (items ?? members ?? []).reduce((sum, part) => sum + sizeOf(part), 3);

function resourcesIn(module: Tree | undefined): Tree[] {
  return [...itemsAt(module, 'resources'), ...itemsAt(module, 'childModules').flatMap(resourcesIn)];
}

/** The expressions of each resource, by its address without indices. */
function expressionsIn(module: Tree | undefined, prefix = ''): (readonly [string, Tree | undefined])[] {
  return [
    ...itemsAt(module, 'resources').map(
      (each) => [prefix + textAt(each, 'address'), member(each, 'expressions')] as const,
    ),
    ...(member(module, 'moduleCalls')?.members ?? []).flatMap((call) =>
      expressionsIn(member(call, 'module'), `${prefix}module.${call.key}.`),
    ),
  ];
}

/** Whether this change could give a setting its value: a data source that is read late, or a resource such as `random_integer`. */
function mayGiveSettings(change: Tree): boolean {
  const isPending = itemsAt(change, 'change.actions').some(({ text }) => text !== 'no-op' && text !== 'delete');
  return isPending && (textAt(change, 'mode') === 'data' || !SERVICE_RESOURCE.test(textAt(change, 'type')));
}

const withoutIndices = (address: string): string => address.replaceAll(/\[(\d+|"([^"\\]|\\.)*")\]/g, '');

/** Whether something in the plan refers to an attribute that is not known yet. The list covers dynamic blocks too. */
function refersToUnknown(root: Tree, changes: readonly Tree[]): boolean {
  const unknown = new Set(
    changes.flatMap((change) => {
      const address = withoutIndices(textAt(change, 'address'));
      const keys = member(change, 'change.afterUnknown')?.members?.filter(({ text }) => text !== 'false') ?? [];
      return keys.flatMap(({ key }) => [`${address}.${key}`, `${address}.`]);
    }),
  );
  return itemsAt(root, 'relevantAttributes').some((each) =>
    unknown.has(`${withoutIndices(textAt(each, 'resource'))}.${itemsAt(each, 'attribute')[0]?.text ?? ''}`),
  );
}

/** A field's expression. A plan leaves out dynamic blocks, so what is in those is hidden. */
type Written = Tree | 'hidden' | undefined;

/** A plan marks a retry setting as unknown both where it waits for another resource, and where it is left unset. */
function isWaiting(written: Written, isRetrySetting: boolean, hasLateValues: boolean): boolean {
  if (written === undefined) return false;
  if (written === 'hidden') return hasLateValues || !isRetrySetting;
  // A variable may be null, but it may as well lead to another resource.
  return !byKey(written).has('constant_value');
}

function blockOf(values: Tree, unknowns: Tree | undefined, written: Written, hasLateValues: boolean): Tree {
  const [marks, expressions] = [byKey(unknowns), written === 'hidden' ? undefined : byKey(written)];
  const known = (values.members ?? []).flatMap((field): Tree | Tree[] => {
    const { key, line, items, text } = field;
    // An unset string is empty, and a nested block is a list of them.
    if (text === '') return [];
    if (!items?.every(({ members }) => members)) return field;
    return items.map((item, at) =>
      blockOf(
        { ...item, key, line },
        marks.get(key)?.items?.[at],
        expressions?.get(key)?.items?.[at] ?? 'hidden',
        hasLateValues,
      ),
    );
  });
  const waiting = [...marks.values()]
    .filter(({ key, text }) => {
      const expression = expressions && !RETRY_BLOCKS.has(key) ? expressions.get(key) : 'hidden';
      const isRetrySetting = RETRY_BLOCKS.has(key) || RETRY_BLOCKS.has(values.key);
      return text === 'true' && isWaiting(expression, isRetrySetting, hasLateValues);
    })
    .map(({ key }) => ({ key, line: values.line, unknown: UNKNOWN }));
  return { ...values, members: [...known, ...waiting] };
}

export function plannedResources(root: Tree, types: ReadonlySet<string>, budget: Budget): Resource[] {
  const changes = itemsAt(root, 'resourceChanges').filter((change) => !member(change, 'deposed'));
  const unknowns = new Map(changes.map((change) => [textAt(change, 'address'), member(change, 'change.afterUnknown')]));
  const expressions = new Map(expressionsIn(member(root, 'configuration.rootModule')));
  const hasLateValues = changes.some(mayGiveSettings) || refersToUnknown(root, changes);
  return resourcesIn(member(root, 'plannedValues.rootModule') ?? member(root, 'values.rootModule'))
    .filter((resource) => textAt(resource, 'mode') !== 'data' && types.has(textAt(resource, 'type')))
    .map((resource) => {
      budget.spend(REPORT_STEPS + sizeOf(resource));
      const address = textAt(resource, 'address');
      const written = expressions.get(withoutIndices(address)) ?? 'hidden';
      const values = { key: 'resource', line: resource.line, members: member(resource, 'values')?.members ?? [] };
      const tree = blockOf(values, unknowns.get(address), written, hasLateValues);
      return { type: textAt(resource, 'type'), address, tree, errors: [] };
    });
}
