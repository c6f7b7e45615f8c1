import { accessSync, constants, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { BadValue, type Problems, type Written } from '../../common/problems.ts';
import { linksFrom } from '../../system/atomic-file.ts';
import { isOpenStream } from '../../system/descriptors.ts';
import { onUsersFile, unlessRefused } from '../../system/errors.ts';
import { openLog, STANDARD_STREAMS } from '../../system/files.ts';

export function checkWritable(path: string): void {
  if (path === '-') throw new BadValue('stdout is for the result; name a file, /dev/stderr, or ./- for a file named -');
  if (STANDARD_STREAMS.has(path)) return;
  onUsersFile('write', () => {
    const existing = statSync(path, { throwIfNoEntry: false });
    if (existing?.isDirectory() || /(^|\/)$/.test(path)) throw new BadValue('not a file name; name a file to write');
    accessSync(existing ? path : dirname(path), constants.W_OK);
  });
}

/** Opens the file that a flag names for appending. With other mistakes about, it only checks that it could. */
export function openLogFile(flag: Written | undefined, problems: Problems, mode?: number): number | undefined {
  return problems.parse(flag, (path) => {
    checkWritable(path);
    return problems.found.length === 0 ? onUsersFile('write', () => openLog(path, mode)) : undefined;
  });
}

/** The same for every name of one file, even one that does not exist yet. Undefined for a stream or a device. */
function identityOf(path: string): string | undefined {
  return unlessRefused(() => {
    const [existing, names] = [statSync(path, { throwIfNoEntry: false }), linksFrom(path)];
    if (path === '-' || names.some(isOpenStream) || existing?.isFile() === false) return undefined;
    return existing ? `${existing.dev}:${existing.ino}` : names.at(-1);
  });
}

/** Refuses a file that one flag replaces or reads again, and another writes to, since what that one wrote would be lost. */
export function refuseSharedFiles(
  replaced: readonly (Written | undefined)[],
  appended: readonly (Written | undefined)[],
  problems: Problems,
): void {
  const all = [...replaced, ...appended];
  replaced.forEach((one, index) => {
    const identity = one && identityOf(one.text);
    const other = identity && all.slice(index + 1).find((each) => each && identityOf(each.text) === identity);
    if (other) problems.reject(other, `${one.label} needs that file to itself; name another`);
  });
}
