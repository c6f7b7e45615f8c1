// Terraform's JSON syntax, as in main.tf.json and terraform.tfvars.json.
import { jsonTrees } from '../commented-json.ts';
import type { Tree } from '../tree.ts';
import { parseTemplate } from './parse-hcl.ts';
import { NESTED_BLOCKS } from './provider-schemas.ts';
import type { Budget } from './step-budget.ts';
import { type Attribute, type Block, type Body, type Expression, stringLiteral } from './syntax.ts';

const LABEL_COUNTS = new Map(Object.entries({ resource: 2, module: 1, variable: 1, locals: 0 }));
const COMMENT = '//';

type ReadString = (text: string, line: number) => Expression;

function expression(tree: Tree, readString: ReadString): Expression {
  const { text = 'null', line, items, members, isBare } = tree;
  const inner = (part: Tree): Expression => expression(part, readString);
  if (items) return { kind: 'tuple', parts: items.map(inner), text: '[…]' };
  if (members) {
    return { kind: 'object', entries: members.map((part) => [readString(part.key, line), inner(part)]), text: '{…}' };
  }
  if (tree.text === undefined) return { kind: 'literal', value: null, text };
  if (!isBare) return readString(text, line);
  return /\d/.test(text) ? { kind: 'number', text } : { kind: 'literal', value: text === 'true', text };
}

/** Each label is a level of objects, and any level may be a list. */
function blocksIn(tree: Tree, type: string, labelCount: number, budget: Budget, labels: string[] = []): Block[] {
  return (tree.items ?? [tree]).flatMap(({ members, line }): Block[] => {
    if (!members) return [];
    if (labels.length === labelCount) return [{ type, labels, line, ...body(members, type, budget) }];
    return members.flatMap((part) => blocksIn(part, type, labelCount, budget, [...labels, part.key]));
  });
}

/** In a variable, strings are not templates, and the type is an expression in a string. */
function stringReader(blockType: string, name: string, budget: Budget): ReadString {
  if (name === { variable: 'type', dynamic: 'iterator' }[blockType]) {
    return (text, line) => {
      const wrapped = parseTemplate(`\${${text}}`, budget, line);
      return (wrapped.kind === 'template' && wrapped.parts[0]) || wrapped;
    };
  }
  return blockType === 'variable' ? stringLiteral : (text, line) => parseTemplate(text, budget, line);
}

function body(members: readonly Tree[], type: string, budget: Budget): Body {
  const attributes: Attribute[] = [];
  const blocks: Block[][] = [];
  const hasBlocks = type === 'resource' || !LABEL_COUNTS.has(type);
  for (const part of members.filter(({ key }) => key !== COMMENT)) {
    const { key: name, line } = part;
    const isBlock = hasBlocks && (NESTED_BLOCKS.has(name) || name === 'dynamic' || name === 'content');
    if (isBlock && (part.items ?? [part]).every(({ text }) => text === undefined)) {
      blocks.push(blocksIn(part, name, name === 'dynamic' ? 1 : 0, budget));
    } else attributes.push({ name, line, value: expression(part, stringReader(type, name, budget)) });
  }
  return { attributes, blocks: blocks.flat() };
}

/** Pays for the values first, as JSON's parser knows no budget. */
function treesOf(text: string, budget: Budget): Tree[] {
  for (const separator = /[,[{]/g; separator.test(text);) budget.spend(2);
  return jsonTrees(text);
}

export function jsonConfiguration(text: string, budget: Budget): Body {
  const blocks = treesOf(text, budget)
    .flatMap((root) => root.items ?? root)
    .flatMap(({ members = [] }) => members)
    .flatMap((part) => {
      const labelCount = LABEL_COUNTS.get(part.key);
      return labelCount === undefined ? [] : blocksIn(part, part.key, labelCount, budget);
    });
  return { attributes: [], blocks };
}

export function jsonVariables(text: string, budget: Budget): Body {
  const attributes = treesOf(text, budget)
    .flatMap(({ members = [] }) => members)
    .map((part) => ({ name: part.key, line: part.line, value: expression(part, stringLiteral) }));
  return { attributes, blocks: [] };
}
