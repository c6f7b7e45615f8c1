import { type Problems, UsageError } from '../../common/problems.ts';
import { isPlainFile } from '../../system/files.ts';
import { type HeaderSource, readHeaderFile } from '../../transport/header-sources.ts';
import { parseHeader } from '../../transport/headers.ts';
import type { Arguments } from '../arguments.ts';

/** A pipe can be read only once. */
function headersInFile(args: Arguments<unknown>, path: string): HeaderSource {
  try {
    const edits = args.mayRead(path, '--header') ? readHeaderFile(path) : [];
    return isPlainFile(path) ? { path } : { edits };
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    args.problems.add(error.message);
    return { edits: [] };
  }
}

export function readHeaderFlags(args: Arguments<{ readonly header: readonly string[] }>): HeaderSource[] {
  return args.usesOf('header').map((use) => {
    if (use.text.startsWith('@')) return headersInFile(args, use.text.slice(1) || '-');
    return { edits: args.problems.guard(() => [parseHeader(use.text)], use) ?? [] };
  });
}

export function checkUser(user: string | undefined, problems: Problems): void {
  if (user?.includes(':') === false) {
    problems.add('--user has no password, and retryctl never prompts; write USER:PASSWORD');
  }
}
