import type { Notifier } from '../common/notifier.ts';
import { UsageError } from '../common/problems.ts';
import { inherited } from '../system/inherited.ts';
import { platform } from '../system/platform.ts';

/** Node's own descriptors, and those of the files that all the items share. */
const RESERVED = 32;

/** Lowers the number of jobs to what the limit on open files allows, so that no item fails for want of one. */
export function jobsWithinFileLimit(jobs: number, filesPerJob: number, notifier: Notifier): number {
  const limit = platform().openFileLimit();
  const reserved = RESERVED + inherited().descriptors.length;
  const allowed = Math.floor((limit - reserved) / filesPerJob);
  if (allowed >= jobs) return jobs;
  const wayOut = `raise it with ulimit -n ${reserved + jobs * filesPerJob}`;
  if (allowed < 1) throw new UsageError([`the limit of ${limit} open files is too low for --each; ${wayOut}`]);
  notifier.note(`running ${allowed} at once, not ${jobs}, because of the limit of ${limit} open files; ${wayOut}`);
  return allowed;
}
