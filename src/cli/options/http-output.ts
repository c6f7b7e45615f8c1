import type { Written } from '../../common/problems.ts';
import type { IfExists } from '../../system/atomic-file.ts';
import { isPlainFile } from '../../system/files.ts';
import { type Destination, destinationFor } from '../../targets/http/destination.ts';
import type { HttpOptions } from '../../targets/http/http-target.ts';
import { splitTarget } from '../../transport/request-target.ts';
import type { HttpArguments } from './http-body.ts';
import { refuseSharedFiles } from './log-file.ts';

export type Output = Pick<
  HttpOptions,
  'destination' | 'headDestination' | 'errorDestination' | 'isDownload' | 'includesHeads'
>;

/** As in curl, it is the last segment of the URL's path, with its escapes left as they are. */
export function remoteName(target: string): string | undefined {
  const name = splitTarget(target).path.replace(/.*[/\\]/, '');
  return /^\.{0,2}$/.test(name) ? undefined : `./${name}`;
}

function readRemoteName({ problems }: HttpArguments, target: string): Written | undefined {
  const text = remoteName(target);
  if (text !== undefined) return { label: '--remote-name', text };
  problems.add("--remote-name needs a URL whose path ends in a file's name; name the file with -o");
  return undefined;
}

export function readIfExists(args: HttpArguments): IfExists {
  const { skipExisting, clobber, each } = args.flags;
  if (skipExisting) return 'skip';
  return each && !clobber ? 'refuse' : 'replace';
}

export interface Outputs {
  /** A schedule needs new ones for each run. */
  readonly make: () => Output;
  /** The file is there, and need not be fetched. */
  readonly isDone: () => boolean;
}

/** Checks where the response is to go. */
export function readOutput(args: HttpArguments, target: string | undefined): Outputs {
  const { flags, problems } = args;
  const makerFor = (path: Written | undefined, ifExists?: IfExists): (() => Destination) | undefined =>
    problems.parse(path, (text) => destinationFor(text, flags.maxBuffer, ifExists));
  const path = flags.output ?? (flags.remoteName && target !== undefined ? readRemoteName(args, target) : undefined);
  const makeDestination = makerFor(path, readIfExists(args)) ?? destinationFor(undefined, flags.maxBuffer);
  refuseSharedFiles([path, flags.dumpHeader], [flags.events], problems);
  const makeHeadDestination = makerFor(flags.dumpHeader);
  const make = (): Output => ({
    destination: makeDestination(),
    headDestination: makeHeadDestination?.(),
    errorDestination: flags.failWithBody ? makeDestination() : undefined,
    isDownload: path !== undefined,
    includesHeads: flags.include || flags.head,
  });
  return { make, isDone: () => flags.skipExisting && path !== undefined && isPlainFile(path.text) };
}
