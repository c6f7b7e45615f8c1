// Finds retry blocks in places where their service does not look.
import { PROTOBUF_DURATIONS } from '../../../policy/duration-syntax.ts';
import type { ProfileName } from '../../../policy/profiles.ts';
import type { Finding } from '../../../rules/all-rules.ts';
import { misplaced } from '../../../rules/codes/misplaced-policy.ts';
import type { Declaration } from '../../declaration.ts';
import { camelCase, type Tree } from '../../formats/tree.ts';
import type { Place } from '../service.ts';

/** What one service or another calls its retry block. */
const RETRY_KEY = /^retr(ies|y(_?(policy|config|parameters))?)$/i;

export const isRetryBlock = ({ key, members }: Tree): boolean => members !== undefined && RETRY_KEY.test(key);

/** A resource's retry blocks at any depth, other than those that are read. */
export function strayBlocksIn(resource: Tree, read: readonly (Tree | undefined)[]): Tree[] {
  const known = new Set(read);
  const search = ({ members, items = [] }: Tree): Tree[] => {
    // A second block under the right key is a duplicate, and is reported as that.
    const rightKey = members?.find((child) => known.has(child))?.key ?? '';
    return (members ?? items).flatMap((child) => {
      if (!isRetryBlock(child)) return search(child);
      return camelCase(child.key) === camelCase(rightKey) ? [] : child;
    });
  };
  return search(resource);
}

/** An error for each of a resource's retry blocks but the one that is read. `place` says where that belongs. */
export function misplacedErrors(resource: Tree, read: Tree | undefined, place: string): Finding[] {
  return strayBlocksIn(resource, [read]).map(({ key, line }) => misplaced(key, line, place));
}

/** A policy in error for each of these blocks. */
export function misplacedPolicies(
  blocks: readonly Tree[],
  { name, profile }: Pick<Place, 'name'> & { readonly profile: ProfileName },
  place: string,
): Declaration[] {
  return blocks.map(({ key, line }) => ({
    name,
    line,
    profile,
    dialect: { durations: PROTOBUF_DURATIONS, zero: {} },
    values: {},
    findings: [misplaced(key, line, place)],
  }));
}
