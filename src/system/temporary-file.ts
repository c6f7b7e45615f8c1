import { constants, openSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import { unlessRefused } from './errors.ts';
import { isLinux } from './linux/libc.ts';

const O_TMPFILE = 0o20000000 | constants.O_DIRECTORY;

export function temporaryPath(folder: string): string {
  return join(folder, `.retryctl-${process.pid}-${Math.random().toString(36).slice(2)}`);
}

/** A file that never had a name, if the system and the file system can make one. */
export function openUnnamed(folder: string, mode: number): number | undefined {
  return isLinux ? unlessRefused(() => openSync(folder, O_TMPFILE | constants.O_RDWR, mode)) : undefined;
}

/** A file that no one else can open, and that vanishes however this process ends. */
export function openPrivate(folder: string): number {
  const unnamed = openUnnamed(folder, 0o600);
  if (unnamed !== undefined) return unnamed;
  const path = temporaryPath(folder);
  const fd = openSync(path, 'wx+', 0o600);
  unlinkSync(path);
  return fd;
}
