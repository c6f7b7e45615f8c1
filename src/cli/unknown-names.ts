// What to say of a flag that does not exist.
import { quote } from '../common/problems.ts';
import { closestName } from '../common/suggest.ts';
import { listWords } from '../common/words.ts';
import { settingsMeantBy } from '../config/services/guess.ts';
import { FIELD_NAMES } from '../policy/fields.ts';
import { isCurlFlag } from './curl-flags.ts';
import { longName } from './flags/flag.ts';
import type { Subcommand } from './flags/subcommand.ts';
import { loadSubcommands } from './subcommands.ts';

const SEVERAL_AT_ONCE = 'for several at once, write --each --jobs N';

/** What xargs, GNU parallel and curl call the parts of `--each`. */
const EACH_HINTS = new Map([
  ['-P', SEVERAL_AT_ONCE],
  ['--max-procs', SEVERAL_AT_ONCE],
  ['-Z', SEVERAL_AT_ONCE],
  ['--parallel', SEVERAL_AT_ONCE],
  ['--parallel-max', SEVERAL_AT_ONCE],
  ['-I', 'under --each, {} stands for the item without a flag'],
  ['--keep-order', '--each keeps the order without a flag'],
]);

const longNamesOf = ({ flags }: Subcommand): string[] => Object.keys(flags).map(longName);

const lettersOf = (word: string): string => word.split('').toSorted().join('');

/** Two swapped letters, as in --tires, are too many edits for a name so short. */
function closestFlag(word: string, known: readonly string[]): string | undefined {
  return closestName(word, known) ?? known.find((name) => lettersOf(name) === lettersOf(word));
}

/** The flag for a setting that goes by this name elsewhere. */
function flagMeantBy(word: string, known: readonly string[]): string | undefined {
  return settingsMeantBy(word)
    .map((name) => FIELD_NAMES[name].flag)
    .find((name) => name && known.includes(name));
}

export async function describeUnknownFlag(word: string, subcommand: Subcommand): Promise<string> {
  // A value that is joined to the flag may be a secret.
  const flag = word.replace(/=.*/s, '');
  const known = longNamesOf(subcommand);
  if ([...known, '--help'].includes(flag)) return `${flag} takes no value; write it alone, or leave it out`;
  const eachHint = known.includes('--each') && (EACH_HINTS.get(flag) ?? EACH_HINTS.get(flag.slice(0, 2)));
  if (eachHint) return `${subcommand.name} has no flag ${quote(flag)}; ${eachHint}`;
  const meant = flagMeantBy(flag, known);
  if (subcommand.takesCurlFlags && isCurlFlag(flag)) {
    const instead = meant ? `did you mean ${meant}? Or` : 'to use it,';
    return `${quote(flag)} is a flag of curl's that ${subcommand.name} lacks; ${instead} run curl itself: retryctl -- curl --fail ...`;
  }
  const owners = (await loadSubcommands()).filter((other) => longNamesOf(other).includes(flag)).map(({ name }) => name);
  const likely = meant ?? (owners.length > 0 ? undefined : closestFlag(flag, known));
  const fallback =
    owners.length > 0 ? `it belongs to ${listWords(owners, 'and')}` : `see retryctl ${subcommand.name} --help`;
  return `${subcommand.name} has no flag ${quote(flag)}; ${likely ? `did you mean ${likely}?` : fallback}`;
}

/** For a key in a flags file that no subcommand has. */
export function describeUnknownKey(key: string, subcommands: readonly Subcommand[]): string {
  // What follows the name may be a secret.
  const name = key.replace(/[=\s].*/s, '');
  const known = subcommands.flatMap(longNamesOf);
  if (known.includes(name)) return `a colon and a space must follow ${name}, as in '--tries: 5'`;
  const likely = closestFlag(name, known) ?? flagMeantBy(name, known);
  return `there is no flag ${quote(name)}; ${likely ? `did you mean ${likely}?` : 'see retryctl SUBCOMMAND --help'}`;
}
