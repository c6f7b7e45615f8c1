// Copies the grammar's tree into plain objects, which are quick to walk again and need no freeing.
import type { TreeCursor } from 'web-tree-sitter';
import { type Excerpt, joinExcerpts, onLine, sliceOf } from '../excerpt.ts';
import { DEEPEST_NESTING, tooDeep } from '../unreadable-error.ts';
import type { Parse } from './grammar.ts';
import { ShellNode } from './node.ts';
import { findRepairs } from './repairs.ts';
import type { Budget } from './shell-budget.ts';

const MOST_REPAIRS = 5;
/** How far beside a statement the end of its line is looked for. */
const NEARBY = 200;
const STEPS_PER_SCRIPT = 50;

export interface ParsedScript {
  readonly root: ShellNode;
  /** The parts that break the grammar. */
  readonly faults: readonly ShellNode[];
  /** A line that is still misread after every repair. */
  readonly misreadLine?: number;
}

const STATEMENT =
  /^(command|redirected_statement|pipeline|list|function_definition|subshell|\w+_statement|variable_assignment|declaration_command)$/;

/** A fault's text, without the statements in it that have their lines to themselves. A fault in those is listed apart. */
export function unparsedText({ script: { text }, start, end, children }: ShellNode): string {
  const hasOwnLines = (node: ShellNode): boolean =>
    /(^|\n)[ \t]*$/.test(text.slice(Math.max(0, node.start - NEARBY), node.start)) &&
    /^[ \t]*(\n|$| #)/.test(text.slice(node.end, node.end + NEARBY));
  const whole = children.filter((node) => STATEMENT.test(node.type) && hasOwnLines(node));
  return [...whole, { start: end }]
    .map((node, index) => text.slice(whole[index - 1]?.end ?? start, node.start))
    .join('\n');
}

function copyTree(cursor: TreeCursor, script: Excerpt, budget: Budget): ParsedScript {
  const root = new ShellNode(script, cursor);
  const faults = root.type === 'ERROR' ? [root] : [];
  const parents: ShellNode[] = [];
  const depths: number[] = [];
  let [node, depth] = [root, 0];
  for (;;) {
    if (cursor.gotoFirstChild()) {
      parents.push(node);
      depths.push(depth);
    } else {
      while (!cursor.gotoNextSibling()) {
        if (!cursor.gotoParent()) return { root, faults };
        parents.pop();
        depths.pop();
      }
    }
    budget.spend(1);
    const parent = parents.at(-1) ?? root;
    node = new ShellNode(script, cursor);
    depth = depths.at(-1) ?? 0;
    if (node.type === 'ERROR' || (node.start === node.end && parent.type !== 'command_name' && cursor.nodeIsMissing)) {
      faults.push(node);
    }
    // The grammar nests `a && b || c` to the left, however long it is.
    if (node.type === 'list' && parent.type === 'list' && parent.children.length === 0) node = parent;
    else if ((depth += 1) > DEEPEST_NESTING) throw tooDeep(node.line);
    else if (node.type !== 'comment') parent.children.push(node);
  }
}

function parseOnce(parse: Parse, script: Excerpt, budget: Budget): ParsedScript {
  budget.spend(STEPS_PER_SCRIPT);
  // The blank line ends a command whose last line has a backslash.
  const tree = budget.timed((deadline) => parse(budget.spendOn(`${script.text}\n\n`), deadline));
  const cursor = tree.walk();
  try {
    return copyTree(cursor, script, budget);
  } finally {
    cursor.delete();
    tree.delete();
  }
}

export function parseScript(parse: Parse, script: Excerpt, budget: Budget, round = 0): ParsedScript {
  const parsed = parseOnce(parse, script, budget);
  const repairs = findRepairs(parsed.root);
  if (!repairs[0]) return parsed;
  if (round === MOST_REPAIRS) return { ...parsed, misreadLine: script.lineAt(repairs[0].start) };
  const parts = repairs.flatMap(({ start, text }, index) => [
    sliceOf(script, repairs[index - 1]?.end ?? 0, start),
    onLine(text, script.lineAt(start)),
  ]);
  return parseScript(parse, joinExcerpts([...parts, sliceOf(script, repairs.at(-1)?.end ?? 0)]), budget, round + 1);
}
