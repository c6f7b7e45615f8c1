import type { Written } from '../../common/problems.ts';
import type { JobRequest } from '../../config/declaration.ts';
import { addressFor, PLACEHOLDER, type UrlTemplate } from '../../targets/http/url-template.ts';
import type { Address } from '../../transport/url.ts';
import type { HttpArguments } from './http-body.ts';
import { known } from './http-from-job.ts';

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

/** `sample` is what can be checked before any item is read. Undefined if the URL was refused, or the items are the URLs. */
export function readUrlTemplate(
  args: HttpArguments,
  job: JobRequest | undefined,
): { template: UrlTemplate; sample?: Address } {
  const { each, uploadFile } = args.flags;
  const written = readUrl(args, job);
  const { text = PLACEHOLDER, label = 'the URL' } = written ?? {};
  const template = {
    text,
    label,
    hasItem: each && text.includes(PLACEHOLDER),
    defaultPath: job?.relativeUri?.unknown ? undefined : job?.relativeUri?.text,
    uploadedFile: uploadFile?.text === '-' || uploadFile?.text === '.' ? undefined : uploadFile?.text,
  };
  if (!written || args.hasUnknownFlag || (each && text === PLACEHOLDER)) return { template };
  // A number fits in a host's name or address, a port, a path and a query.
  const sample = args.problems.guard(() => addressFor(template, '1'), written);
  if (sample?.target === '/') known(args, job?.relativeUri, 'put the path in the URL');
  return { template, sample };
}
