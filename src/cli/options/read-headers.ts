import { BadValue, type Problems, quote, UsageError } from '../../common/problems.ts';
import { isPlainFile, readWhole } from '../../system/files.ts';
import { type HeaderEdit, parseHeader } from '../../transport/headers.ts';
import { authorizationIn, basicAuthorization } from '../../transport/secrets.ts';
import type { Arguments } from '../arguments.ts';

type HeaderSource = () => HeaderEdit[];

/** A file is read for each attempt, so that a hook can renew a token. A pipe can be read only once. */
async function headersInFile(args: Arguments<unknown>, path: string): Promise<HeaderSource | undefined> {
  const { textOf } = await import('../../system/text.ts');
  const read = (): HeaderEdit[] => {
    try {
      const lines = textOf(readWhole(path)).split('\n');
      return lines.filter((line) => !/^\s*(#|$)/.test(line)).map(parseHeader);
    } catch (error) {
      throw error instanceof BadValue ? new UsageError([`--header ${quote(`@${path}`)}: ${error.message}`]) : error;
    }
  };
  try {
    const first = args.mayRead(path, '--header') ? read() : [];
    return isPlainFile(path) ? read : () => first;
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    args.problems.add(error.message);
    return undefined;
  }
}

/** Returns a function that gives the `-H` headers as they are at that moment. */
export async function readHeaderFlags(args: Arguments<{ readonly header: readonly string[] }>): Promise<HeaderSource> {
  const sources: (HeaderSource | undefined)[] = [];
  for (const use of args.usesOf('header')) {
    const { text } = use;
    const given = text.startsWith('@') ? undefined : args.problems.guard(() => parseHeader(text), use);
    sources.push(text.startsWith('@') ? await headersInFile(args, text.slice(1) || '-') : given && (() => [given]));
  }
  return () => sources.flatMap((source) => source?.() ?? []);
}

export function checkUser(user: string | undefined, problems: Problems): void {
  if (user?.includes(':') === false) {
    problems.add('--user has no password, and retryctl never prompts; write USER:PASSWORD');
  }
}

/** `-u` wins over a user and password in the URL. */
export function authorizationFor(user: string | undefined, url: URL | undefined): string | undefined {
  return user === undefined ? url && authorizationIn(url) : basicAuthorization(user);
}
