// A policy given as gcloud flags, on a command line or in a flags file.
import { quote } from '../../../common/problems.ts';
import { closestName } from '../../../common/suggest.ts';
import { FIELD_NAMES } from '../../../policy/fields.ts';
import type { Finding } from '../../../rules/all-rules.ts';
import { checkPartialPolicy } from '../../../rules/codes/partial-policy.ts';
import type { Declaration, Value } from '../../declaration.ts';
import type { Tree } from '../../formats/tree.ts';
import type { Context, Place } from '../service.ts';
import { type GcloudCommand, gcloudSettings, knownFlags, takesNoValue } from './gcloud-flags.ts';
import { valueOf } from './tree-values.ts';

/** A flag with its value. The label is empty for a word that cannot be known and could be any flags. */
export type GcloudFlag = Value & { readonly lacksValue?: boolean };

/** The flags in a `--flags-file`: one map, or a list of them. */
export function flagsInFile(tree: Tree): GcloudFlag[] {
  return (tree.items ?? [tree])
    .flatMap(({ members = [] }) => members)
    .flatMap((flag) => {
      const pairs = flag.members?.map(({ key, text }) => `${key}=${text ?? ''}`);
      return valueOf(pairs ? { ...flag, text: `^\n^${pairs.join('\n')}` } : flag) ?? [];
    });
}

function unknownFlag({ label, line }: GcloudFlag, command: GcloudCommand, { settingsMeantBy }: Context): Finding {
  const known = knownFlags(command);
  const meant = [label, label.replace('--max-', '--')].flatMap(settingsMeantBy).map((name) => FIELD_NAMES[name].flag);
  const guesses = [command.commands.guesses?.[label] ?? '', ...meant, label.replace('--', '--update-')];
  const likely =
    guesses.find((flag) => known.includes(flag)) ?? (label === '--region' ? '--location' : closestName(label, known));
  const name = ['gcloud', ...command.commands.path, command.verb, command.kind];
  const cleared = label.replace('--clear-', '--');
  const otherwise = likely ? `did you mean ${likely}?` : 'remove it';
  const wayOut = known.includes(cleared) ? `give ${cleared} the value that you want, or remove it` : otherwise;
  const message = `${name.filter(Boolean).join(' ')} has no flag ${quote(label)}, so the command fails; ${wayOut}`;
  return { code: 'unknown-flag', message, line };
}

function flagErrors(command: GcloudCommand, flags: readonly GcloudFlag[], context: Context): Finding[] {
  const known = knownFlags(command);
  return flags.flatMap((flag): Finding[] => {
    const { label, line } = flag;
    if (label === '') return [];
    if (!known.includes(label)) return [unknownFlag(flag, command, context)];
    if (flag.lacksValue && !takesNoValue(label, [command.commands])) {
      return [{ code: 'invalid-value', message: `${label} has no value; give it one, as in ${label}=VALUE`, line }];
    }
    const cleared = label.replace('--clear-', '--');
    if (cleared === label || !flags.some((other) => other.label === cleared)) return [];
    return [{ code: 'invalid-value', message: `${label} cannot be used with ${cleared}; keep one`, line }];
  });
}

export function readGcloudFlags(
  command: GcloudCommand,
  flags: readonly GcloudFlag[],
  place: Place,
  context: Context,
): Declaration {
  const { commands, verb, kind } = command;
  const settings = gcloudSettings(commands);
  // The last of a repeated flag wins.
  const given = new Map<string, Value>();
  for (const flag of flags) {
    if (!flag.lacksValue) given.set(flag.label, flag);
    if (flag.label !== '') continue;
    for (const { flag: label } of settings.map((setting) => FIELD_NAMES[setting])) given.set(label, { ...flag, label });
  }
  const declaration: Declaration = {
    ...place,
    profile: commands.profile,
    dialect: commands.dialect,
    values: Object.fromEntries(settings.map((setting) => [setting, given.get(FIELD_NAMES[setting].flag)])),
    findings: [...flagErrors(command, flags, context), ...checkPartialPolicy(verb, place.line)],
  };
  return commands.complete?.(declaration, given, kind) ?? declaration;
}
