import type { Tree } from './tree.ts';
import { nothingUsed } from './unreadable-error.ts';

/** The documents in YAML or JSON text. Only the parser that is needed is loaded. */
export async function treesOf(path: string, text: string, used = nothingUsed()): Promise<Iterable<Tree>> {
  // YAML's flow style starts as JSON does, but its first key need not be in quotes.
  const isJson = /\.jsonc?$/i.test(path) || (!/\.ya?ml$/i.test(path) && /^[\s[]*(\{\s*"|\/[/*])/.test(text));
  return isJson
    ? (await import('./commented-json.ts')).jsonTrees(text)
    : (await import('./yaml.ts')).yamlTrees(text, used);
}
