// Finds the policies in a YAML or JSON document by offering each object to the services.
import { type Declaration, fileName } from '../declaration.ts';
import { member, type Tree } from '../formats/tree.ts';
import { SERVICES } from '../services/all-services.ts';
import type { Context } from '../services/service.ts';
import { readFlagsFile, readFragment } from './fragments.ts';

function recognize(
  object: Tree,
  name: string,
  context: Context,
): { readonly declarations: Declaration[]; readonly nests?: boolean } | undefined {
  for (const service of SERVICES) {
    const declarations = service.recognize(object, name, context);
    if (declarations) return { declarations, nests: service.nests };
  }
  return undefined;
}

function* search(tree: Tree, context: Context, outerName: string, isRoot: boolean): Generator<Declaration> {
  for (const item of tree.items ?? []) yield* search(item, context, outerName, isRoot);
  if (!tree.members) return;
  const name = (member(tree, 'name') ?? member(tree, 'metadata.name'))?.text ?? outerName;
  const match = recognize(tree, name, context);
  const declarations = match?.declarations ?? (isRoot ? readFragment(tree, context) : undefined);
  yield* declarations ?? [];
  if (declarations && !match?.nests) return;
  for (const child of tree.members) yield* search(child, context, name, false);
}

export function declarationsIn(root: Tree, context: Context): Declaration[] {
  return readFlagsFile(root, context) ?? [...search(root, context, fileName(context), true)];
}

/** For a document inside another, which is never taken as a bare fragment. */
export function policiesWithin(root: Tree, name: string, context: Context): Declaration[] {
  return [...search(root, context, name, false)];
}
