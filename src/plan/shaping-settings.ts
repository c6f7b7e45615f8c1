import { FIELDS } from '../policy/fields.ts';
import { isReplaced } from '../policy/layers.ts';
import { type Field, fieldOf, originOf, type Resolved, type SettingName } from '../policy/policy.ts';
import { PROFILES } from '../policy/profiles.ts';
import { haveSameTimeline, readBack, spell } from '../policy/spelling.ts';
import { Timeline } from '../policy/timeline.ts';
import { BEYOND_ALL_LIMITS, type Phase } from '../policy/waits/stretch.ts';

export const CONDITION_FIELDS: readonly Field[] = ['retryOn', 'retryStatusCodes'];

/** The count as the user spelt it, or else as its profile does. */
function countSettingOf({ policy, settings }: Resolved): SettingName {
  const typed = (['tries', 'maxAttempts', 'maxRetryAttempts'] as const).find(
    (name) => settings[name]?.origin === 'flag',
  );
  return typed ?? PROFILES[policy.profile].countSetting ?? 'maxRetryAttempts';
}

/** The settings that give the same timeline under the profile: those that show in it, and no default that does not. */
export function shapingSettings(resolved: Resolved): SettingName[] {
  const { policy, settings } = resolved;
  const timeline = new Timeline(policy);
  const retries = timeline.totals()?.retries ?? BEYOND_ALL_LIMITS;
  const reaches = (wanted: Phase): boolean =>
    timeline.waits.stretchesTo(retries).some(({ phase, firstRetry }) => phase === wanted && firstRetry <= retries);
  const isGiven = (field: Field): boolean => originOf(settings, field) !== 'default';
  const shows: Partial<Record<Field, boolean>> = {
    maxRetryAttempts: policy.maxRetryAttempts !== 0 || retries === 0n,
    maxRetryDuration: policy.maxRetryDuration > 0n,
    minBackoff: retries !== 0n,
    maxBackoff: reaches('capped'),
    maxDoublings: reaches('linear'),
    linearStep: reaches('linear') && isGiven('linearStep'),
    jitter: policy.jitter !== 'none',
  };
  const growth = {
    delays: policy.delays ? { text: '' } : undefined,
    multiplier: policy.multiplier ? { text: '' } : undefined,
  };
  const isInUse = (field: Field): boolean => field in growth || isGiven(field) || !isReplaced(field, {}, growth);
  let names = FIELDS.filter((field) => !CONDITION_FIELDS.includes(field) && isInUse(field) && spell(policy, field)).map(
    (field) => (field === 'maxRetryAttempts' ? countSettingOf(resolved) : field),
  );
  for (const name of names.filter((each) => shows[fieldOf(each)] === false).toReversed()) {
    const others = names.filter((each) => each !== name);
    const without = readBack(policy, others);
    if (without && haveSameTimeline(policy, without)) names = others;
  }
  return names;
}
