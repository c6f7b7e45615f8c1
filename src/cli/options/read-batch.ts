import { fstatSync, statSync } from 'node:fs';
import type { BatchSettings } from '../../batch/batch.ts';
import { BadValue, type Written } from '../../common/problems.ts';
import { isOpenStream, isSameFile } from '../../system/descriptors.ts';
import { onUsersFile } from '../../system/errors.ts';
import { STDERR, STDIN, STDOUT } from '../../system/output.ts';
import { TemplateParser } from '../../targets/placeholders/template.ts';
import type { ArgumentsOf } from '../arguments.ts';
import type { EACH_FLAGS } from '../flags/each-flags.ts';
import type { JOB_FLAGS } from '../flags/job-flags.ts';
import { checkWritable, refuseSharedFiles } from './log-file.ts';

type BatchArguments = ArgumentsOf<typeof EACH_FLAGS & typeof JOB_FLAGS>;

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

/** `-` is stdout. A file is read again by the next run, so it must be a plain one. */
function parseResultsPath(path: string): string {
  if (path === '-' || path === '/dev/stdout') return '-';
  parseListPath(path);
  if (!isOpenStream(path) && statSync(path, { throwIfNoEntry: false })?.isFile() !== false) return path;
  throw new BadValue('not a plain file; name one, or write - for stdout');
}

/** Returns the parser of the job's placeholders. With `--each`, nothing else may read stdin. */
export function reserveItems(args: BatchArguments): TemplateParser {
  if (!args.flags.each) return new TemplateParser('nothing');
  args.mayRead('-', '--each');
  return new TemplateParser(args.flags.items ? 'fields' : 'item');
}

/** Undefined without `--each`. `typedJob` is what tells this job from another, unless it has a label. */
export function readBatch(
  args: BatchArguments,
  templates: TemplateParser,
  typedJob: readonly string[],
  failedStdout?: Written,
): BatchSettings | undefined {
  const { flags, problems } = args;
  if (!flags.each) return undefined;
  refuseSharedFiles([flags.results, flags.failedItems], [flags.events, failedStdout], problems);
  return {
    separator: flags.null ? '\0' : '\n',
    format: flags.items,
    placeholders: templates.found,
    jobs: flags.jobs,
    rate: flags.rate,
    maxFailures: flags.maxFailures ?? Infinity,
    isOrdered: !flags.unordered,
    resultsPath: problems.parse(flags.results, parseResultsPath),
    identity: flags.label ? ['label', flags.label] : typedJob,
    failedItemsPath: problems.parse(flags.failedItems, parseListPath),
    ownPaths: [flags.results, flags.failedItems, flags.events].flatMap((flag) => flag?.text ?? []),
  };
}
