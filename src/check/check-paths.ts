import { isDeepStrictEqual } from 'node:util';
import type { Declaration } from '../config/declaration.ts';
import { Unreadable } from '../config/formats/unreadable-error.ts';
import { readConfigFile } from '../config/read-file.ts';
import { NO_POLICY } from '../config/services/all-services.ts';
import { unreadable } from '../rules/codes/unreadable.ts';
import { realPathOf } from '../system/folders.ts';
import { candidatesIn } from './files-to-read.ts';
import { type IgnoreComments, ignoreCommentsIn } from './ignore-comments.ts';
import { type FileFault, review, type Review } from './review.ts';
import { isFaultSilenced, silenced } from './silence.ts';

export interface CheckOptions {
  /** Picks the service of a fragment that fits more than one. */
  readonly profile: string | undefined;
  /** Globs of the files and folders to skip. */
  readonly exclude: readonly string[];
  /** Codes of the findings to drop. */
  readonly ignore: readonly string[];
  /** A named file need not hold a policy. */
  readonly allowEmpty: boolean;
  /** Called as soon as a file turns out to be unreadable. */
  readonly onFault: (fault: FileFault) => void;
}

export interface CheckResult {
  readonly reviews: readonly Review[];
  readonly faults: readonly FileFault[];
  /** A file that the user named could not be read, or holds no policy. */
  readonly hasBadPath: boolean;
}

/** Looking for skipped runs takes about a millisecond for each. */
const MOST_SCHEDULES = 3000;

function refuseManySchedules(declarations: readonly Declaration[]): void {
  const schedules = new Set(declarations.map(({ schedule, timeZone }) => `${schedule?.text} ${timeZone?.text}`));
  if (schedules.size <= MOST_SCHEDULES) return;
  throw new Unreadable(`it has over ${MOST_SCHEDULES} different schedules, the most that is checked; split it up`);
}

/** Drops what a link to a file only repeats. In another Terraform folder, the same file may give other policies. */
function withoutRepeats(files: readonly (readonly Review[])[]): Review[] {
  const seen = new Map<string, object[][]>();
  return files.flatMap((reviews) => {
    if (!reviews[0]) return [];
    const path = realPathOf(reviews[0].file);
    const earlier = seen.get(path) ?? [];
    const placeless = reviews.map((each) => ({ ...each, file: '' }));
    if (earlier.some((other) => isDeepStrictEqual(other, placeless))) return [];
    seen.set(path, [...earlier, placeless]);
    return reviews;
  });
}

/** Reviews every policy in these files and folders. */
export async function checkPaths(paths: readonly string[], options: CheckOptions): Promise<CheckResult> {
  const { profile, exclude, ignore, allowEmpty, onFault } = options;
  const now = Date.now();
  const files: Review[][] = [];
  const faults: FileFault[] = [];
  let hasBadPath = false;
  const candidates = candidatesIn(paths, exclude);
  const search = { files: candidates.map(({ path }) => path), judgedElsewhere: new Set<string>() };
  for (const { path, isNamed, fault } of candidates) {
    const mustHoldPolicy = isNamed && !allowEmpty;
    let comments: IgnoreComments = new Map();
    const onText = (text: string): unknown => (comments = ignoreCommentsIn(text));
    const report = ({ message, line, mayBeValid }: Unreadable, isRequired = false): void => {
      const severity = mayBeValid && !isRequired ? 'warning' : unreadable.severity;
      const found: FileFault = { file: path, finding: { code: unreadable.code, severity, message, line } };
      if (!isRequired && isFaultSilenced(found.finding, comments, ignore)) return;
      faults.push(found);
      onFault(found);
      hasBadPath ||= isNamed && severity === 'error';
    };
    try {
      if (fault) throw fault;
      const declarations = await readConfigFile(
        { path, isNamed, profile, search },
        { mustHoldPolicy, onText, onUnread: report },
      );
      if (mustHoldPolicy && declarations.length === 0 && !search.judgedElsewhere.has(path)) {
        throw new Unreadable(NO_POLICY);
      }
      refuseManySchedules(declarations);
      const reviews: Review[] = [];
      for (const declaration of declarations) {
        reviews.push(silenced(await review(declaration, path, now), comments, ignore));
      }
      files.push(reviews);
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error;
      report(error, mustHoldPolicy);
    }
  }
  return { reviews: withoutRepeats(files), faults, hasBadPath };
}
