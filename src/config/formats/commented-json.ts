import { printParseErrorCode, visit } from 'jsonc-parser';
import type { Tree } from './tree.ts';
import { DEEPEST_NESTING, tooDeep, tooDense, Unreadable } from './unreadable-error.ts';

/** Real files of the largest size have half as many. */
const MOST_VALUES = 2_000_000;

function literal(value: unknown, written: string): Omit<Tree, 'key' | 'line'> {
  if (value === null) return {};
  return typeof value === 'string' ? { text: value } : { text: written, isBare: true };
}

/** JSON as people keep it, with comments and trailing commas. */
export function jsonTrees(text: string): Tree[] {
  const roots: Tree[] = [];
  const open = [roots];
  let values = 0;
  let pending: { readonly key: string; readonly line: number } | undefined;

  const add = (content: Omit<Tree, 'key' | 'line'>, row: number): void => {
    if ((values += 1) > MOST_VALUES) throw tooDense(row + 1);
    open.at(-1)?.push({ key: pending?.key ?? '', line: pending?.line ?? row + 1, ...content });
    pending = undefined;
  };
  const begin = (kind: 'members' | 'items', row: number): void => {
    if (open.length > DEEPEST_NESTING) throw tooDeep(row + 1);
    const children: Tree[] = [];
    add({ [kind]: children }, row);
    open.push(children);
  };

  visit(
    text,
    {
      onObjectBegin: (_offset, _length, row) => begin('members', row),
      onArrayBegin: (_offset, _length, row) => begin('items', row),
      onObjectEnd: () => void open.pop(),
      onArrayEnd: () => void open.pop(),
      onObjectProperty: (key, _offset, _length, row) => void (pending = { key, line: row + 1 }),
      onLiteralValue: (value: unknown, offset, length, row) =>
        add(literal(value, text.slice(offset, offset + length)), row),
      onError(code, _offset, _length, row) {
        const fault = printParseErrorCode(code).replaceAll(/\B[A-Z]/g, ' $&');
        throw new Unreadable(`not valid JSON: ${fault.toLowerCase()}`, row + 1);
      },
    },
    { allowTrailingComma: true, allowEmptyContent: true },
  );
  return roots;
}
