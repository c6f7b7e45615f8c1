import { basename } from 'node:path';
import { BadValue, type Written } from '../../common/problems.ts';
import type { JobRequest } from '../../config/declaration.ts';
import { hasRawBytes, toBytes } from '../../system/bytes.ts';
import { encodeComponent, normalizeTarget, splitTarget } from '../../transport/request-target.ts';
import { type Address, parseUrl } from '../../transport/url.ts';
import { PLACEHOLDER } from '../flags/each-flags.ts';
import type { HttpArguments } from './http-body.ts';
import { known } from './http-from-job.ts';

export interface Addresses {
  /** What can be checked before any item is read. Undefined if the URL was refused, or the items are the URLs. */
  readonly sample: Address | undefined;
  readonly dependsOnItem: boolean;
  /** Throws BadValue. */
  readonly of: (item: string) => Address;
}

/** As in curl, an upload to a folder gets the file's name. */
function withUploadName(target: string, file: string | undefined): string {
  const { path, query } = splitTarget(target);
  if (file === undefined || file === '-' || file === '.' || !path.endsWith('/')) return target;
  return path + encodeComponent(Buffer.from(basename(file))) + query;
}

function fill(template: string, item: string): string {
  const encoded = encodeComponent(toBytes(item));
  // Servers take even an escaped `..` for the folder above.
  const isDots = (segment: string): boolean =>
    segment.includes(PLACEHOLDER) && /^\.\.?$/.test(segment.replaceAll(PLACEHOLDER, encoded));
  if (splitTarget(template).path.split('/').some(isDots)) {
    throw new BadValue("not sent, as it would lead out of the URL's path");
  }
  return template.replaceAll(PLACEHOLDER, encoded);
}

/** The URL from the operand, a flag, or else the job. */
function readUrl(args: HttpArguments, job: JobRequest | undefined): Written | undefined {
  // A pasted command line starts with curl's name.
  const isPasted = args.operands[0] === 'curl' && (args.operands.length > 1 || args.has('url', 'each'));
  const operands = args.operands.slice(isPasted ? 1 : 0);
  const given = [...operands.map((text) => ({ label: 'the URL', text })), ...args.usesOf('url', 'uri')];
  if (given.length > 1) {
    args.complainOfOperands(`${given.length} URLs are given; give one, and put values with spaces in quotes`);
  }
  const written = given[0] ?? known(args, job?.url, 'give a URL after the flags');
  if (!written && !job?.url && !args.flags.each) args.complainOfOperands('there is no URL; give one after the flags');
  return written;
}

export function readAddresses(args: HttpArguments, job: JobRequest | undefined): Addresses {
  const written = readUrl(args, job);
  const parse = (text: string): Address => {
    const { url, target: own } = parseUrl(text, written?.label ?? 'the URL');
    // An App Engine job has only a path, so a URL without one supplies the rest.
    const jobs = own === '/' ? known(args, job?.relativeUri, 'put the path in the URL') : undefined;
    const target = jobs ? normalizeTarget(jobs.text.replace(/^\/?/, '/')) : own;
    return { url, target: withUploadName(target, args.flags.uploadFile?.text) };
  };
  const template = written?.text ?? PLACEHOLDER;
  if (args.flags.each && template === PLACEHOLDER) {
    const of = (item: string): Address => {
      if (hasRawBytes(item)) throw new BadValue('not UTF-8; percent-encode it');
      return parse(item);
    };
    return { sample: undefined, dependsOnItem: true, of };
  }
  const dependsOnItem = args.flags.each && template.includes(PLACEHOLDER);
  const of = (item: string): Address => parse(dependsOnItem ? fill(template, item) : template);
  // A number fits in a host's name or address, a port, a path and a query.
  const sample = written && !args.hasUnknownFlag ? args.problems.guard(() => of('1'), written) : undefined;
  return { sample, dependsOnItem, of: (item) => (dependsOnItem ? of(item) : (sample ?? of(item))) };
}
