// Takes settings out of a tree.
import { type Nanos, parseDuration } from '../../../common/duration.ts';
import { Problems } from '../../../common/problems.ts';
import type { Declaration, Value } from '../../declaration.ts';
import { member, type Tree } from '../../formats/tree.ts';
import type { FieldPaths } from '../service.ts';

export function valueOf(tree: Tree | undefined): Value | undefined {
  if (!tree) return undefined;
  const { key: label, line, items, members } = tree;
  const unknown = tree.unknown ?? items?.find((item) => item.unknown)?.unknown;
  const text = tree.text ?? items?.map((item) => item.text).join(',') ?? (members ? '{…}' : (unknown ?? ''));
  return { label, line, text, unknown };
}

/** Envoy and Google's client libraries also take a duration as `{ seconds: 1, nanos: 5 }`. */
function withDurationAsText(tree: Tree): Tree {
  if (!tree.members?.length || !tree.members.every(({ key }) => key === 'seconds' || key === 'nanos')) return tree;
  const [seconds = '0', nanos = '0'] = ['seconds', 'nanos'].map((name) => member(tree, name)?.text);
  const unknown = tree.members.find((part) => part.unknown)?.unknown;
  return { ...tree, unknown, text: `${seconds}.${nanos.padStart(9, '0')}s` };
}

/** A value that is never free text, so that `${X}` or `{{ x }}` in it must be a template's placeholder. */
export function settingValue(tree: Tree | undefined): Value | undefined {
  const value = valueOf(tree && withDurationAsText(tree));
  return value && /\$[({a-z_]|\{\{/i.test(value.text) ? { ...value, unknown: value.unknown ?? value.text } : value;
}

/** The settings that a service keeps in its retry block. */
export function settingsIn(block: Tree | undefined, fields: FieldPaths): Declaration['values'] {
  const entries = Object.entries(fields).map(([name, path]) => [name, settingValue(member(block, path))] as const);
  return Object.fromEntries(entries.filter(([, value]) => value));
}

/** Stands for a setting that the file leaves to something else. */
export const unknownValue = (label: string, line: number, unknown: string): Value => ({
  label,
  line,
  text: '',
  unknown,
});

/** Undefined if the value is absent, unknown or wrong. A wrong one is reported when the policy is resolved. */
export function durationOf(value: Value | undefined): Nanos | undefined {
  return value?.unknown ? undefined : new Problems().parse(value, parseDuration);
}

/** For a block whose keys may start with a capital letter. */
export function withLowerCaseKeys(block: Tree): Tree {
  const members = block.members?.map((each) => ({
    ...each,
    key: each.key.replace(/^[A-Z]/, (letter) => letter.toLowerCase()),
  }));
  return { ...block, members };
}
