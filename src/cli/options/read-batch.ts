import { fstatSync, statSync } from 'node:fs';
import type { BatchSettings } from '../../batch/batch.ts';
import { BadValue, type Written } from '../../common/problems.ts';
import { isOpenStream, isSameFile } from '../../system/descriptors.ts';
import { onUsersFile } from '../../system/errors.ts';
import { STDERR, STDIN, STDOUT } from '../../system/output.ts';
import type { ArgumentsOf } from '../arguments.ts';
import type { EACH_FLAGS } from '../flags/each-flags.ts';
import type { JOB_FLAGS } from '../flags/job-flags.ts';
import { checkWritable, refuseSharedFiles } from './log-file.ts';

function parseListPath(path: string): string {
  checkWritable(path);
  const existing = onUsersFile('write', () => statSync(path, { throwIfNoEntry: false }));
  const isOn = (fd: number): boolean => existing?.isCharacterDevice() === false && isSameFile(existing, fstatSync(fd));
  if (isOn(STDIN)) throw new BadValue('it is the input, which would be lost; name another file');
  if (!isOpenStream(path) && existing?.isFile() && [STDOUT, STDERR].some(isOn)) {
    throw new BadValue('the output goes there too; name another file');
  }
  return path;
}

/** Undefined without `--each`. With it, nothing else may read stdin. */
export function readBatch(
  args: ArgumentsOf<typeof EACH_FLAGS & typeof JOB_FLAGS>,
  failedStdout?: Written,
): BatchSettings | undefined {
  const { flags, problems } = args;
  if (!flags.each) return undefined;
  args.mayRead('-', '--each');
  refuseSharedFiles([flags.failedItems], [flags.events, failedStdout], problems);
  return {
    separator: flags.null ? '\0' : '\n',
    jobs: flags.jobs,
    rate: flags.rate,
    isOrdered: !flags.unordered,
    failedItemsPath: problems.parse(flags.failedItems, parseListPath),
    ownPaths: [flags.failedItems, flags.events].flatMap((flag) => flag?.text ?? []),
  };
}
