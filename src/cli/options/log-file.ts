import { accessSync, constants, openSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { BadValue, type Problems, type Written } from '../../common/problems.ts';
import { onUsersFile } from '../../system/errors.ts';
import { STDERR, STDOUT } from '../../system/output.ts';

/** A socket cannot be opened by these names. */
const STANDARD_STREAMS = new Map([
  ['/dev/stdout', STDOUT],
  ['/dev/stderr', STDERR],
]);

export function checkWritable(path: string): void {
  if (path === '-') throw new BadValue('stdout is for the result; name a file, /dev/stderr, or ./- for a file named -');
  if (STANDARD_STREAMS.has(path)) return;
  onUsersFile('write', () => {
    const existing = statSync(path, { throwIfNoEntry: false });
    if (existing?.isDirectory() || /(^|\/)$/.test(path)) throw new BadValue('not a file name; name a file to write');
    accessSync(existing ? path : dirname(path), constants.W_OK);
  });
}

export const openLog = (path: string, mode?: number): number => STANDARD_STREAMS.get(path) ?? openSync(path, 'a', mode);

/** Opens the file that a flag names for appending. With other mistakes about, it only checks that it could. */
export function openLogFile(flag: Written | undefined, problems: Problems, mode?: number): number | undefined {
  return problems.parse(flag, (path) => {
    checkWritable(path);
    return problems.found.length === 0 ? onUsersFile('write', () => openLog(path, mode)) : undefined;
  });
}
