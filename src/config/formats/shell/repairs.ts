// tree-sitter's grammar misreads some valid bash. A script that it has misread is changed a little, and parsed again.
import type { ShellNode } from './node.ts';

/** Replaces the text from `start` to `end`. bash would read the same commands, or we take more values for unknown. */
export interface Repair {
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

/** The repairs among a node's children. */
type Finder = (node: ShellNode) => Repair[];

const ONE_LINE_TYPES =
  /^(command|declaration_command|unset_command|variable_assignments|file_redirect|herestring_redirect|concatenation|redirected_statement)$/;

const insertAt = (position: number, text: string): Repair => ({ start: position, end: position, text });
const isFault = ({ type }: ShellNode): boolean => type === 'ERROR';

/** `a"b c")` in a `case` becomes `""a"b c")`, so the quote is seen. A `[` that the grammar cannot close becomes `"["`. */
const misreadWords: Finder = (node) => {
  if (!isFault(node) && !(node.type === 'test_command' && node.children.some(isFault))) return [];
  return node.children.flatMap(({ type, start, end, text, script }) => {
    if (type === 'extglob_pattern' && /^[^'"(]*['"]$/.test(text)) return insertAt(start, '""');
    const standsAlone = /^[\s;&|(]?\[\s$/.test(script.text.slice(Math.max(0, start - 1), end + 1));
    return type === '[' && standsAlone ? { start, end, text: '"["' } : [];
  });
};

/** Two here-documents that people use as comments: `<<END` alone becomes `: <<END`, and `<<=cut` becomes `<< =cut`. */
const misreadDocuments: Finder = ({ type: parent, children }) =>
  children.flatMap(({ type, start, end, script: { text } }) => {
    if (parent === 'ERROR' && type === '<<' && text[end] === '=') return insertAt(end, ' ');
    const startsLine = start === 0 || text[start - 1] === '\n';
    return type === '<' && startsLine && /^<<[^<]/.test(text.slice(start, start + 3)) ? insertAt(start, ': ') : [];
  });

/**
 * A line that is joined to the next, as `A=1 B=2` is, or any before `\cp a b`, gets a `;`. `A=1 >f && b` becomes
 * `A=1 >f : && b`. A backslash and newline inside the value of `A=1` are taken out.
 */
const misreadEnds: Finder = ({ type, children }) => {
  let hasName = type !== 'command';
  return (ONE_LINE_TYPES.test(type) ? children : []).flatMap((child, index) => {
    const next = children[index + 1];
    if (!next) return [];
    const gap = child.gapTo(next);
    hasName ||= child.type === 'command_name';
    const name = !hasName && child.type === 'file_redirect' ? ' :' : '';
    if (next.text.startsWith('\n') || /(?<!\\)\n/.test(gap)) return insertAt(child.end, `${name};`);
    if (name && isFault(next) && /^[&|;]/.test(next.text)) return insertAt(child.end, name);
    const isSplitWord = child.type === 'variable_assignment' && /^(\\\n)+$/.test(gap);
    return isSplitWord ? { start: child.end, end: next.start, text: '' } : [];
  });
};

function collect(node: ShellNode, find: Finder, repairs: Repair[]): Repair[] {
  if (node.children.length === 0) return repairs;
  for (const repair of find(node)) repairs.push(repair);
  for (const child of node.children) collect(child, find, repairs);
  return repairs;
}

/** In the order of the text. After a misread word, the ends of commands mean nothing, so they wait for the next round. */
export function findRepairs(root: ShellNode): Repair[] {
  const words = collect(root, (node) => [...misreadWords(node), ...misreadDocuments(node)], []);
  return (words.length > 0 ? words : collect(root, misreadEnds, [])).toSorted((a, b) => a.start - b.start);
}
