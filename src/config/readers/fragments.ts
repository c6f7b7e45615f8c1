// Policies with nothing around them to say whose they are: flags files and bare retry blocks.
import { closestName } from '../../common/suggest.ts';
import { listWords } from '../../common/words.ts';
import { FIELD_NAMES } from '../../policy/fields.ts';
import { type Declaration, fileName } from '../declaration.ts';
import { camelCase, hasMember, member, type Tree } from '../formats/tree.ts';
import { Unreadable } from '../formats/unreadable-error.ts';
import { GCLOUD_COMMANDS, SERVICES } from '../services/all-services.ts';
import type { Candidate, Context, GcloudCommands, RetryConfigResource } from '../services/service.ts';
import { likeness, namesIn } from '../services/shared/blocks.ts';
import { gcloudSettings } from '../services/shared/gcloud-flags.ts';
import { flagsInFile, readGcloudFlags } from '../services/shared/gcloud.ts';

const RETRY_CONFIG_RESOURCES = SERVICES.flatMap(({ retryConfigResource }) => retryConfigResource ?? []);
/** What `gcloud … --format='yaml(…)'` might be asked to print beside the retry config. */
const PROJECTED_FIELDS = ['retryConfig', 'name', 'description', 'schedule', 'timeZone', 'attemptDeadline', 'state'];

/** The candidate with the highest score. `--profile` breaks a tie. */
function bestOf<T extends Candidate>(
  candidates: readonly T[],
  score: (candidate: T) => number,
  { profile }: Context,
  line: number,
): T {
  const highest = Math.max(...candidates.map(score));
  const tied = candidates.filter((candidate) => score(candidate) === highest);
  const best = tied.find((candidate) => candidate.profile === profile) ?? tied[0];
  if (best && (tied.length === 1 || profile)) return best;
  const nouns = listWords(
    tied.map(({ noun }) => noun),
    'or',
  );
  const profiles = listWords(
    tied.map((candidate) => candidate.profile),
    'or',
  );
  throw new Unreadable(`this could be ${nouns}; say which with --profile ${profiles}`, line);
}

/** Undefined unless every key is a flag. */
export function readFlagsFile(root: Tree, context: Context): Declaration[] | undefined {
  const flags = flagsInFile(root);
  if (flags.length === 0 || !flags.every(({ label }) => label.startsWith('--'))) return undefined;
  const score = (commands: GcloudCommands): number => {
    const own = [
      ...gcloudSettings(commands).map((name) => FIELD_NAMES[name].flag),
      ...(commands.distinctiveFlags ?? []),
    ];
    return flags.filter(({ label }) => own.some((flag) => label.startsWith(flag))).length;
  };
  if (GCLOUD_COMMANDS.every((commands) => score(commands) === 0)) return [];
  const commands = bestOf(GCLOUD_COMMANDS, score, context, root.line);
  return [readGcloudFlags({ commands }, flags, { name: fileName(context), line: root.line }, context)];
}

function holdsOnlyRetryFields({ members = [] }: Tree): boolean {
  const names = RETRY_CONFIG_RESOURCES.flatMap(({ fields }) => namesIn(fields));
  return members.length > 0 && members.every(({ key }) => closestName(key, names));
}

/** In a folder, where other programs have a `retryConfig` too, every field must look like Google's. */
function readRetryConfigFragment(tree: Tree, name: string, context: Context): Declaration[] | undefined {
  const isBare = context.isNamed && holdsOnlyRetryFields(tree);
  const resource = isBare ? { ...tree, members: [{ ...tree, key: 'retryConfig' }] } : tree;
  const block = member(resource, 'retryConfig');
  const isProjection = resource.members?.every(({ key }) => PROJECTED_FIELDS.includes(camelCase(key)));
  if (!block || !(context.isNamed || (isProjection && holdsOnlyRetryFields(block)))) return undefined;
  const score = ({ fields, distinctiveField }: RetryConfigResource): number =>
    distinctiveField && hasMember(tree, distinctiveField) ? Infinity : likeness(block, namesIn(fields));
  return [bestOf(RETRY_CONFIG_RESOURCES, score, context, tree.line).read(resource, { name, line: tree.line }, context)];
}

export function readFragment(tree: Tree, context: Context): Declaration[] | undefined {
  const name = member(tree, 'name')?.text ?? fileName(context);
  let declarations = readRetryConfigFragment(tree, name, context);
  if (!context.isNamed) return declarations;
  for (const { recognizeFragment } of SERVICES) declarations ??= recognizeFragment?.(tree, name, context);
  return declarations;
}
