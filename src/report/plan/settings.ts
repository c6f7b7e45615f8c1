import { listWords } from '../../common/words.ts';
import type { Plan } from '../../plan/preview.ts';
import { FIELD_NAMES } from '../../policy/fields.ts';
import { type Field, type Origin, originOf } from '../../policy/policy.ts';
import { PROFILES } from '../../policy/profiles.ts';
import { type Page, paragraph, type Style } from '../terminal.ts';
import { ownFlags } from './own-flags.ts';

const STYLES: Record<Origin, Style> = { flag: 'cyan', file: 'cyan', solved: 'green', default: 'dim' };
const CONTINUATION = ' \\';

/** The settings that shape the timeline, as lines that a shell takes for one. */
export function settingsSection(plan: Plan, page: Page): string[] {
  const { policy, settings, profile = PROFILES[policy.profile] } = plan.request.resolved;
  const { service, lacks = [] } = profile;
  const flags = ownFlags(plan, plan.request.outcomes !== undefined);
  const originOfFlag = (field: Field | undefined): Origin => (field ? originOf(settings, field) : 'flag');

  const lines: string[] = [];
  let used = Infinity;
  for (const { field, text } of flags) {
    const fits = used + 1 + text.length + CONTINUATION.length <= page.width;
    lines.push(`${fits ? lines.pop() : ' '} ${page.paint(STYLES[originOfFlag(field)], text)}`);
    used = (fits ? used : 1) + 1 + text.length;
  }

  const namesOf = (wanted: (field: Field) => boolean): string[] =>
    flags.filter(({ field }) => field && wanted(field)).map(({ text }) => text.replace(/=.*/, ''));
  const defaults = namesOf((field) => originOf(settings, field) === 'default');
  const lacking = lacks.filter((field) => settings[field]).map((field) => FIELD_NAMES[field].flag);
  const defaultsNote = `${listWords(defaults, 'and')} ${defaults.length === 1 ? 'is the default' : 'are the defaults'}.`;
  return [
    ...paragraph(`Settings, for ${service}`, page, 'bold'),
    ...lines.map((line, index) => (index < lines.length - 1 ? line + CONTINUATION : line)),
    ...(defaults.length > 0 ? paragraph(defaultsNote, page, 'dim') : []),
    ...(lacking.length > 0
      ? paragraph(`There is no such setting as ${listWords(lacking, 'or')} in ${service}.`, page, 'yellow')
      : []),
  ];
}
