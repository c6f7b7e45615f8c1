// YAML, JSON and Terraform are all read into this one shape.
import type { Excerpt } from './excerpt.ts';

export interface Tree {
  /** The key that it stands under, as written. */
  readonly key: string;
  readonly line: number;
  readonly text?: string;
  /** The text with the lines that it is written on, if those are not just `line`. */
  readonly placeText?: () => Excerpt;
  /** A YAML list's tag, such as GitLab's `!reference`. */
  readonly tag?: string | undefined;
  /** The text has no quotes. In JSON, it is then that of a number or a bool. */
  readonly isBare?: boolean;
  readonly items?: readonly Tree[];
  readonly members?: readonly Tree[];
  /** What it depends on, if it cannot be known. A tree with none of these four is null. */
  readonly unknown?: string;
}

export const camelCase = (name: string): string =>
  name.replaceAll(/[-_]([a-z])/g, (_, letter: string) => letter.toUpperCase());

export const snakeCase = (name: string): string => name.replaceAll(/(?<=[a-z\d])[A-Z]/g, '_$&').toLowerCase();

const isNull = ({ text, items, members, unknown }: Tree): boolean =>
  (text ?? items ?? members ?? unknown) === undefined;

/** Finds a member by its camel-case name, in either spelling. Every member of an unknown tree is unknown. */
export function member(tree: Tree | undefined, path: string): Tree | undefined {
  return path.split('.').reduce((parent: Tree | undefined, name) => {
    if (parent?.unknown !== undefined) return parent;
    const found = parent?.members?.find(({ key }) => key === name || (key.includes('_') && camelCase(key) === name));
    return found && !isNull(found) ? found : undefined;
  }, tree);
}

export const itemsAt = (tree: Tree | undefined, path: string): readonly Tree[] => member(tree, path)?.items ?? [];

export const hasMember = (tree: Tree, path: string): boolean => member(tree, path) !== undefined;
