import { type Node, parseTree } from 'jsonc-parser';
import type { JsonPath } from '../policy/json-test.ts';
import { hasRawBytes } from '../system/bytes.ts';
import type { Filling } from '../targets/placeholders/template.ts';
import type { ItemFormat } from './item.ts';

/** As in JSON.parse, the last of two members with one name counts. */
function childOf(node: Node | undefined, step: string | number): Node | undefined {
  if (typeof step === 'number') return node?.type === 'array' ? node.children?.at(step) : undefined;
  return node?.type === 'object'
    ? node.children?.findLast(({ children }) => children?.[0]?.value === step)?.children?.[1]
    : undefined;
}

/** It is cut from the text, so that a number keeps all its digits. */
function fieldOf(text: string, root: Node | undefined, path: JsonPath): Filling | undefined {
  const node = path.reduce(childOf, root);
  const json = node && text.slice(node.offset, node.offset + node.length);
  return json === undefined ? undefined : { json, text: node?.type === 'string' ? node.value : json };
}

function problemOf(text: string): string | undefined {
  if (hasRawBytes(text)) return 'it is not UTF-8; convert the input with iconv';
  try {
    JSON.parse(text);
    return undefined;
  } catch {
    return "it is not JSON; give one value on each line, as jq -c '.[]' does";
  }
}

export const JSON_LINES: ItemFormat = {
  add(given, line) {
    const text = given.trim();
    if (text === '') return undefined;
    const problem = problemOf(text);
    if (problem) return { text, line, problem };
    let root: Node | undefined;
    return { text, json: text, line, fieldAt: (path) => fieldOf(text, (root ??= parseTree(text)), path) };
  },
};
