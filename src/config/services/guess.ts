import { lazily } from '../../common/lazily.ts';
import { FIELD_NAMES, SETTING_NAMES } from '../../policy/fields.ts';
import { fieldOf, type SettingName } from '../../policy/policy.ts';
import { camelCase } from '../formats/tree.ts';
import { SERVICES } from './all-services.ts';

function namesOf(setting: SettingName): string[] {
  const inServices = SERVICES.flatMap(({ fields }) => fields[setting]?.split('.').at(-1) ?? []);
  return [setting, ...inServices, ...(FIELD_NAMES[setting].guesses ?? []).map(camelCase)];
}

/** Of two settings with one name, the first wins. */
const settingsByName = lazily(
  () =>
    new Map(SETTING_NAMES.toReversed().flatMap((setting) => namesOf(setting).map((each) => [each, setting] as const))),
);

/** The settings that a flag or field of another tool or service may stand for. The likeliest is first. */
export function settingsMeantBy(name: string): SettingName[] {
  const wanted = camelCase(name.replace(/^-+/, ''));
  const meant = settingsByName().get(wanted);
  if (!meant) return [];
  const alike = SETTING_NAMES.filter((setting) => fieldOf(setting) === fieldOf(meant));
  // No service has a fixed delay, and the first wait is the nearest to one.
  return meant === 'delays' ? [meant, 'minBackoff'] : [...(meant === 'tries' ? [meant] : []), ...alike];
}
