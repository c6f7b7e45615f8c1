// Copies the grammar's tree into plain objects, which are quick to walk again and need no freeing.
import type { TreeCursor } from 'web-tree-sitter';
import { type Excerpt, joinExcerpts, onLine, sliceOf } from '../excerpt.ts';
import type { Parse } from './grammar.ts';
import { ShellNode } from './node.ts';
import { findRepairs } from './repairs.ts';
import { DEEPEST_NESTING, tooDeep, Unreadable } from '../unreadable.ts';
import type { Budget } from './budget.ts';

const MOST_REPAIRS = 3;
const STEPS_PER_SCRIPT = 50;

export interface ParsedScript {
  readonly root: ShellNode;
  /** The parts that break the grammar. */
  readonly faults: readonly ShellNode[];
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
  const repairs = findRepairs(parsed.root, []);
  if (!repairs[0]) return parsed;
  if (round === MOST_REPAIRS) {
    const line = script.lineAt(repairs[0].start);
    throw new Unreadable('the end of this command cannot be told; end it with a semicolon', line, true);
  }
  const parts = repairs.flatMap(({ start, text }, index) => [
    sliceOf(script, repairs[index - 1]?.end ?? 0, start),
    onLine(text, script.lineAt(start)),
  ]);
  return parseScript(parse, joinExcerpts([...parts, sliceOf(script, repairs.at(-1)?.end ?? 0)]), budget, round + 1);
}
