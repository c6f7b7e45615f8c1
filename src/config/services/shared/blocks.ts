// Checks the names in a block of fields.
import { quote } from '../../../common/problems.ts';
import { closestName } from '../../../common/suggest.ts';
import { listWords } from '../../../common/words.ts';
import type { Finding } from '../../../rules/all-rules.ts';
import { camelCase, member, snakeCase, type Tree } from '../../formats/tree.ts';
import type { Context, FieldPaths } from '../service.ts';

/** Of one block's unknown fields. */
const MOST_LISTED = 100;

/** The names that a service has directly in its retry block, or in the block under `within`. */
export function namesIn(fields: FieldPaths, within = ''): string[] {
  const inside = Object.values(fields)
    .filter((path) => path.startsWith(within))
    .map((path) => path.slice(within.length));
  return [...new Set(inside.map((path) => path.replace(/\..*/, '')))];
}

export const invalid = (message: string, line: number): Finding => ({ code: 'invalid-value', message, line });

const speltLike = (example: string, name: string): string => (example.includes('_') ? snakeCase(name) : name);

/** Each setting's name, in snake case if the example is. */
export function settingNamesLike(example: string, fields: FieldPaths): FieldPaths {
  return Object.fromEntries(Object.entries(fields).map(([setting, path]) => [setting, speltLike(example, path)]));
}

function repeats({ members = [] }: Tree, names: readonly string[]): Finding[] {
  return names.flatMap((name) => {
    const [, second] = members.filter(({ key }) => camelCase(key) === name);
    return second
      ? [{ code: 'duplicate-field', message: `${second.key} is set twice; keep one`, line: second.line }]
      : [];
  });
}

/** Errors for a closed block: one that is no block, a field that comes twice, and every field that is not known. */
export function blockErrors(
  block: Tree | undefined,
  known: readonly string[],
  fields: FieldPaths,
  { settingsMeantBy }: Context,
): Finding[] {
  if (!block || block.unknown !== undefined) return [];
  if (!block.members) {
    return [invalid(`${block.key} must be a block of fields; indent them under it`, block.line)];
  }
  const strangers = block.members.filter(({ key }) => !known.includes(camelCase(key)) || key.includes('-'));
  const unknownFields = strangers.slice(0, MOST_LISTED).flatMap(({ key, line }): Finding[] => {
    const likely =
      closestName(key, known) ??
      settingsMeantBy(key)
        .map((setting) => fields[setting])
        .find(Boolean);
    const spelt = (other: string): string => speltLike(block.key + key, other);
    const wayOut = likely ? `did you mean ${spelt(likely)}?` : `its fields are ${listWords(known.map(spelt), 'and')}`;
    return [{ code: 'unknown-field', message: `${block.key} has no field ${quote(key)}; ${wayOut}`, line }];
  });
  return [...unknownFields, ...repeats(block, known)];
}

/** The same for each block inside a retry block that a field's path leads into. */
export function nestedBlockErrors(
  block: Tree | undefined,
  fields: FieldPaths,
  context: Context,
  within = '',
): Finding[] {
  return namesIn(fields, within).flatMap((name) => {
    const known = namesIn(fields, `${within}${name}.`);
    if (known.length === 0) return [];
    const inner = member(block, name);
    return [
      ...blockErrors(inner, known, fields, context),
      ...nestedBlockErrors(inner, fields, context, `${within}${name}.`),
    ];
  });
}

/** Errors for the fields that a block must have, and lacks. */
export function missingFields(block: Tree | undefined, required: readonly string[]): Finding[] {
  if (!block?.members) return [];
  return required
    .filter((name) => !member(block, name))
    .map((name) => invalid(`${block.key} needs ${speltLike(block.key, name)}; add it`, block.line));
}

/** Errors for an open block, which may have any other fields: a near miss of one that is read, or one that comes twice. */
export function openBlockErrors(block: Tree, read: readonly string[]): Finding[] {
  const nearMisses = (block.members ?? []).flatMap(({ key, line }): Finding[] => {
    const likely = read.includes(camelCase(key)) ? undefined : closestName(key, read);
    const message = likely && `there is no field ${quote(key)}; did you mean ${speltLike(key, likely)}?`;
    return message ? [{ code: 'unknown-field', message, line }] : [];
  });
  return [...nearMisses, ...repeats(block, read)];
}

/** Two points for each of a block's fields that is among the names, and one for each that nearly is. */
export function likeness(block: Tree | undefined, names: readonly string[]): number {
  const near = (block?.members ?? []).filter(({ key }) => closestName(key, names));
  return near.length + near.filter(({ key }) => names.includes(camelCase(key))).length;
}
