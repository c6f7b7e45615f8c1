// The config files that a Kubernetes ConfigMap holds as text.
import { PROTOBUF_DURATIONS } from '../../policy/duration-syntax.ts';
import type { Declaration } from '../declaration.ts';
import { itemsAt, member, type Tree } from '../formats/tree.ts';
import { isSyntaxError, Unreadable, type Used } from '../formats/unreadable-error.ts';
import { treesOf } from '../formats/yaml-or-json.ts';
import { DATA_POLICY } from '../prefilters.ts';
import type { Context } from '../services/service.ts';
import { unknownValue } from '../services/shared/tree-values.ts';
import { policiesWithin } from './recognize.ts';

/** In a text that cannot be parsed, this much shows an Envoy policy. */
const ENVOY_POLICY = /retry_?policy["']?:[\s{]*["']?(retry_?on|num_?retries|per_?try)/i;

function configMapsIn(tree: Tree): Tree[] {
  if (member(tree, 'kind')?.text === 'ConfigMap') return [tree];
  return (tree.items ?? itemsAt(tree, 'items')).flatMap(configMapsIn);
}

function withLines(tree: Tree, lineOf: (line: number) => number): Tree {
  const [members, items] = [tree.members, tree.items].map((children) =>
    children?.map((each) => withLines(each, lineOf)),
  );
  return { ...tree, line: lineOf(tree.line), members, items };
}

function unparsed(name: string, { key, line }: Tree): Declaration {
  const values = { maxRetryAttempts: unknownValue('num_retries', line, `the rendered ${key}`) };
  return { name, line, profile: 'gateway', dialect: { durations: PROTOBUF_DURATIONS, zero: {} }, values, findings: [] };
}

async function readEntry(
  entry: Tree,
  name: string,
  keepsLines: boolean,
  context: Context,
  used: Used,
): Promise<Declaration[]> {
  const { key, line, text = '' } = entry;
  try {
    return [...(await treesOf(key, text, used))].flatMap((tree) => {
      const placed = withLines(tree, (inner) => (keepsLines ? line + inner : line));
      return policiesWithin(placed, name, context);
    });
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    if (!isSyntaxError(error)) throw new Unreadable(error.message, line);
    return ENVOY_POLICY.test(text) ? [unparsed(name, entry)] : [];
  }
}

/** `lines` are the file's. Only a `|` block has its text on lines of its own. */
export async function policiesInConfigMaps(
  root: Tree,
  context: Context,
  lines: readonly string[],
  used: Used,
): Promise<Declaration[]> {
  const found: Declaration[][] = [];
  for (const map of configMapsIn(root)) {
    for (const entry of member(map, 'data')?.members ?? []) {
      if (!DATA_POLICY.test(entry.text ?? '')) continue;
      const keepsLines = /:\s+(&\S+\s+)?\|[-+\d]*\s*(#.*)?$/.test(lines[entry.line - 1]?.trimEnd() ?? '');
      found.push(await readEntry(entry, member(map, 'metadata.name')?.text ?? entry.key, keepsLines, context, used));
    }
  }
  return found.flat();
}
