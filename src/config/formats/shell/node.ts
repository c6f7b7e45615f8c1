import type { TreeCursor } from 'web-tree-sitter';
import type { Excerpt } from '../excerpt.ts';

export class ShellNode {
  readonly type: string;
  readonly start: number;
  readonly end: number;
  readonly children: ShellNode[] = [];

  constructor(
    readonly script: Excerpt,
    cursor: TreeCursor,
  ) {
    this.type = cursor.nodeType;
    this.start = cursor.startIndex;
    this.end = cursor.endIndex;
  }

  get text(): string {
    return this.script.text.slice(this.start, this.end);
  }

  get line(): number {
    return this.script.lineAt(this.start);
  }

  /** The script's text between this node and a later one. */
  gapTo(next: ShellNode): string {
    return this.script.text.slice(this.end, next.start);
  }
}
