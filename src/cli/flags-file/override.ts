// Which of a file's flags give way to those of the command line, or of a file that wins over it.
import { FIELD_NAMES, SETTING_NAMES } from '../../policy/fields.ts';
import { isReplaced, type Layer as SettingsLayer } from '../../policy/layers.ts';
import { isTerm, type Use } from '../arguments.ts';
import type { Flags } from '../flags/flag.ts';

export interface Layer {
  readonly uses: readonly Use[];
  /** The flags that it names without a use: a switch that is `false`, or an empty list. */
  readonly cleared?: readonly string[];
  readonly hasOperands?: boolean;
}

function settingsIn(uses: readonly Use[]): SettingsLayer {
  return Object.fromEntries(
    SETTING_NAMES.map((name) => [name, uses.findLast(({ label }) => label === FIELD_NAMES[name].flag)]),
  );
}

/** The long names of the policy's flags in `lower` that give way. */
function replacedSettings(lower: readonly Use[], upper: readonly Use[]): string[] {
  const [below, above] = [settingsIn(lower), settingsIn(upper)];
  return SETTING_NAMES.filter((name) => isReplaced(name, below, above)).map((name) => FIELD_NAMES[name].flag);
}

/** The uses of `lower` that still count, and then those of `upper`. */
export function override(flags: Flags, lower: readonly Use[], { uses, cleared = [], hasOperands }: Layer): Use[] {
  const rivalsOf = ({ name }: Use): string[] => [...(flags[name]?.excludes ?? []), ...(flags[name]?.replaces ?? [])];
  const isRival = (one: Use, other: Use): boolean => rivalsOf(one).some((term) => isTerm(other, term));
  const settings = replacedSettings(lower, uses);
  const givesWay = (use: Use): boolean =>
    cleared.includes(use.name) ||
    settings.includes(use.label) ||
    (hasOperands === true && rivalsOf(use).includes('operands')) ||
    uses.some((upper) => upper.name === use.name || isRival(upper, use) || isRival(use, upper));
  return [...lower.filter((use) => !givesWay(use)), ...uses];
}
