import { BadValue, type Written } from '../../common/problems.ts';
import type { HttpJob } from '../../runner/http-job.ts';
import { STDOUT } from '../../system/output.ts';
import { placeAt } from '../../targets/http/destination.ts';
import { hasPlaceholder, type Template, type TemplateParser } from '../../targets/placeholders/template.ts';
import { remoteName } from '../../transport/request-target.ts';
import type { HttpArguments } from './http-body.ts';
import { refuseSharedFiles } from './log-file.ts';

type Output = Pick<
  HttpJob,
  'bodyPlace' | 'itemPaths' | 'headPlace' | 'ifExists' | 'deliversErrorBody' | 'isDownload' | 'includesHeads'
>;

function readRemoteName({ problems }: HttpArguments, target: string): Written | undefined {
  const text = remoteName(target);
  if (text !== undefined) return { label: '--remote-name', text };
  problems.add("--remote-name needs a URL whose path ends in a file's name; name the file with -o");
  return undefined;
}

/** Checks where the response is to go. `target` is that of the one request, if there is just one. */
export function readOutput(args: HttpArguments, target: string | undefined, templates: TemplateParser): Output {
  const { flags, problems } = args;
  const parsePaths = (text: string): Template => {
    const template = templates.path(text);
    if (hasPlaceholder(template)) return template;
    throw new BadValue('with --each, every item would replace that one file; put {} in its name, or use --results');
  };
  const path =
    (flags.each ? undefined : flags.output) ??
    (flags.remoteName && target !== undefined ? readRemoteName(args, target) : undefined);
  const bodyPlace = problems.parse(path, placeAt) ?? { kind: 'stream', fd: STDOUT, limit: flags.maxBuffer };
  refuseSharedFiles([path, flags.dumpHeader], [flags.events], problems);
  const ifExists = flags.each && !flags.clobber ? 'refuse' : 'replace';
  return {
    bodyPlace,
    itemPaths: flags.each ? problems.parse(flags.output, parsePaths) : undefined,
    headPlace: problems.parse(flags.dumpHeader, placeAt),
    ifExists: flags.skipExisting ? 'skip' : ifExists,
    deliversErrorBody: flags.failWithBody,
    isDownload: args.has('output', 'remoteName'),
    includesHeads: flags.include || flags.head,
  };
}
