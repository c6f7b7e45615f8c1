import type { Problems, Written } from '../../common/problems.ts';
import { isPlainFile } from '../../system/files.ts';
import { type HeaderSource, readHeaderFile } from '../../transport/header-sources.ts';
import { parseHeader } from '../../transport/headers.ts';
import type { Arguments } from '../arguments.ts';

/** One `-H`. A pipe can be read only once. */
export function readHeaderFlag(args: Arguments<unknown>, use: Written): HeaderSource {
  if (!use.text.startsWith('@')) return { edits: args.problems.guard(() => [parseHeader(use.text)], use) ?? [] };
  const path = use.text.slice(1) || '-';
  const edits = args.mayRead(path, '--header') ? args.problems.guard(() => readHeaderFile(path)) : [];
  return edits && isPlainFile(path) ? { path } : { edits: edits ?? [] };
}

export const readHeaderFlags = (args: Arguments<{ readonly header: readonly string[] }>): HeaderSource[] =>
  args.usesOf('header').map((use) => readHeaderFlag(args, use));

export function checkUser(user: string | undefined, problems: Problems): void {
  if (user?.includes(':') === false) {
    problems.add('--user has no password, and retryctl never prompts; write USER:PASSWORD');
  }
}
