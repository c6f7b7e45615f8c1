import type { Plan } from '../../plan/preview.ts';
import { CONDITION_FIELDS, shapingSettings } from '../../plan/shaping-settings.ts';
import { FIELD_NAMES, impliedProfile } from '../../policy/fields.ts';
import { type Field, fieldOf, type Resolved } from '../../policy/policy.ts';
import { PROFILES } from '../../policy/profiles.ts';
import { readBack, spell } from '../../policy/spelling.ts';

export interface WrittenFlag {
  /** Absent for `--profile` and `--seed`. */
  readonly field?: Field;
  readonly text: string;
}

/** A file may have a profile that no flag names, or limits of its own. `local` gives the same timeline then. */
function withNameableProfile(resolved: Resolved): Resolved {
  const { policy } = resolved;
  const isNameable = !PROFILES[policy.profile].needsFile && readBack(policy, ['maxRetryAttempts']) !== undefined;
  return isNameable ? resolved : { ...resolved, policy: { ...policy, profile: 'local' } };
}

/** The flags that give retryctl this timeline. */
export function ownFlags({ request, isDrawn }: Plan, withConditions: boolean): WrittenFlag[] {
  const resolved = withNameableProfile(request.resolved);
  const { policy } = resolved;
  const defaults = readBack(policy, []) ?? policy;
  const hasOwnConditions =
    withConditions && CONDITION_FIELDS.some((field) => spell(policy, field) !== spell(defaults, field));
  const names = [...shapingSettings(resolved), ...(hasOwnConditions ? CONDITION_FIELDS : [])];
  const isImplied = policy.profile === impliedProfile(names);
  return [
    ...(isImplied ? [] : [{ text: `--profile=${policy.profile}` }]),
    ...names.flatMap((name) => {
      const text = spell(policy, name);
      return text === undefined ? [] : { field: fieldOf(name), text: `${FIELD_NAMES[name].flag}=${text}` };
    }),
    ...(isDrawn ? [{ text: `--seed=${request.seed}` }] : []),
  ];
}
