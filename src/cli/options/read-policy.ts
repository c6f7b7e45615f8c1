import type { Written } from '../../common/problems.ts';
import type { FilePolicy } from '../../config/from-file.ts';
import { impliedProfile, SETTING_NAMES } from '../../policy/fields.ts';
import type { Resolved, SettingName, Settings } from '../../policy/policy.ts';
import type { ProfileName } from '../../policy/profiles.ts';
import { resolvePolicy } from '../../policy/resolve.ts';
import type { ArgumentsOf } from '../arguments.ts';
import type { Values } from '../flags/flag.ts';
import type { CONDITION_FLAGS, POLICY_FLAGS } from '../flags/policy-flags.ts';

export interface ChosenPolicy extends Resolved, Partial<Pick<FilePolicy, 'file'>> {
  readonly seed: number | undefined;
}

/** What differs between the subcommands. */
export interface PolicyContext {
  /** A command has none. */
  readonly conditions?: Values<typeof CONDITION_FLAGS>;
  /** The attempts are the requests of the job in the `--from` file. */
  readonly isJobsRequest?: boolean;
  /** Nothing runs, so every limit of the file's service applies. */
  readonly isPreview?: boolean;
  /** It takes the place of the profile that the flags would select. `--profile` and `--from` still win. */
  readonly defaultProfile?: ProfileName | undefined;
}

/** The policy from the flags and `--from`. */
export async function readPolicy(
  args: ArgumentsOf<typeof POLICY_FLAGS>,
  { conditions, isJobsRequest = false, isPreview = false, defaultProfile }: PolicyContext,
): Promise<ChosenPolicy> {
  const { flags, problems } = args;
  const { profile, seed, from, name } = flags;
  const written: Record<SettingName, Written | undefined> = {
    ...flags,
    delays: flags.delay,
    retryOn: conditions?.retryOn,
    retryStatusCodes: conditions?.retryStatusCodes,
  };
  const settings: Settings = {};
  for (const setting of SETTING_NAMES) {
    if (written[setting]) settings[setting] = { ...written[setting], origin: 'flag' };
  }

  if (from !== undefined && args.mayRead(from, '--from')) {
    const { policyFromFile } = await import('../../config/from-file.ts');
    const fromFile = await policyFromFile({ path: from, name, profile, isJobsRequest, isPreview }, settings, problems);
    if (fromFile) return { ...fromFile, seed };
  }
  // If --profile or --from was refused, no profile's limits can be held against the flags.
  const isLocal = args.isShortForm || args.has('profile', 'from');
  const fallback =
    defaultProfile ?? (isLocal ? 'local' : impliedProfile(SETTING_NAMES.filter((each) => settings[each])));
  return { policy: resolvePolicy(profile ?? fallback, settings, problems), settings, seed };
}
