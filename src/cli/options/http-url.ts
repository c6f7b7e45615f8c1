import { Problems, type Written } from '../../common/problems.ts';
import type { JobRequest } from '../../config/declaration.ts';
import { addressFor, type UrlTemplate } from '../../targets/http/url-template.ts';
import {
  hasPlaceholder,
  placeholdersIn,
  SAMPLE_ITEM,
  type TemplateParser,
} from '../../targets/placeholders/template.ts';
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
  templates: TemplateParser,
): { template: UrlTemplate; sample?: Address } {
  const { flags, problems } = args;
  const written = readUrl(args, job);
  const text = problems.guard(() => templates.path(written?.text ?? '{}'), written) ?? [];
  const upload = flags.uploadFile?.text;
  const uploadsStdin = upload === '-' || upload === '.';
  if (uploadsStdin && written && hasPlaceholder(text)) {
    problems.add(`-T ${upload} would upload each item's own text; to upload the file that it names, write -T {}`);
  }
  if (flags.items && text.length === 1 && placeholdersIn(text)[0]?.text === '{}') {
    args.complainOfOperands('an item of --items is no URL; give one, such as "$API/users/{.id}" or {.url}');
  }
  const template = {
    text,
    label: written?.label ?? 'the URL',
    defaultPath: job?.relativeUri?.unknown ? undefined : job?.relativeUri?.text,
    // The body's reader reports a mistake in it.
    uploadedFile: upload === undefined || uploadsStdin ? undefined : new Problems().guard(() => templates.path(upload)),
  };
  if (!written || args.hasUnknownFlag || (text.length === 1 && hasPlaceholder(text))) return { template };
  const sample = problems.guard(() => addressFor(template, SAMPLE_ITEM), written);
  if (sample?.target === '/') known(args, job?.relativeUri, 'put the path in the URL');
  return { template, sample };
}
