import { resolve } from 'node:path';
import type { Written } from '../../common/problems.ts';
import { type Destination, destinationFor } from '../../targets/http/destination.ts';
import type { HttpOptions } from '../../targets/http/http-target.ts';
import { splitTarget } from '../../transport/request-target.ts';
import type { HttpArguments } from './http-body.ts';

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

/** A stream or a device can take both the head and the body. */
const isOneFile = (a: string, b: string): boolean => !/^(-$|\/dev\/)/.test(a) && resolve(a) === resolve(b);

/** Checks where the response is to go, and returns a maker of those places: a schedule needs them for each run. */
export function readOutput(args: HttpArguments, target: string | undefined): () => Output {
  const { flags, problems } = args;
  args.exclude(['output'], ['remoteName']);
  const makerFor = (path: Written | undefined): (() => Destination) | undefined =>
    problems.parse(path, (text) => destinationFor(text, flags.maxBuffer));
  const path = flags.output ?? (flags.remoteName && target !== undefined ? readRemoteName(args, target) : undefined);
  const makeDestination = makerFor(path) ?? destinationFor(undefined, flags.maxBuffer);
  if (path && flags.dumpHeader && isOneFile(path.text, flags.dumpHeader.text)) {
    problems.reject(flags.dumpHeader, 'the body goes there too, and would replace the head; -i puts both in one file');
  }
  const makeHeadDestination = makerFor(flags.dumpHeader);
  return () => ({
    destination: makeDestination(),
    headDestination: makeHeadDestination?.(),
    errorDestination: flags.failWithBody ? makeDestination() : undefined,
    isDownload: path !== undefined,
    includesHeads: flags.include || flags.head,
  });
}
