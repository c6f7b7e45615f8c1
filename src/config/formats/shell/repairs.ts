import type { ShellNode } from './node.ts';

const ONE_LINE =
  /^(command|declaration_command|unset_command|variable_assignments|file_redirect|herestring_redirect|concatenation|redirected_statement)$/;

/** A change that means nothing to bash, or only makes more unknown. */
interface Repair {
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

/** The grammar lets some commands run on into the next line, as after `A=1 B=2` or before `\cp`, and splits some words. */
export function findRepairs({ type, children }: ShellNode, repairs: Repair[]): Repair[] {
  let hasName = type !== 'command';
  children.forEach((child, index) => {
    findRepairs(child, repairs);
    const next = children[index + 1];
    if (!next || !ONE_LINE.test(type)) return;
    const gap = child.gapTo(next);
    hasName ||= child.type === 'command_name';
    if (next.text.startsWith('\n') || /(?<!\\)\n/.test(gap)) {
      // It also wants a name after a redirection.
      repairs.push({
        start: child.end,
        end: child.end,
        text: !hasName && child.type === 'file_redirect' ? ' :;' : ';',
      });
    } else if (child.type === 'variable_assignment' && /^(\\\n)+$/.test(gap)) {
      repairs.push({ start: child.end, end: next.start, text: '' });
    }
  });
  return repairs;
}
