import { openSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import { platform } from './platform.ts';

export function temporaryPath(folder: string): string {
  return join(folder, `.retryctl-${process.pid}-${Math.random().toString(36).slice(2)}`);
}

/** A file that no one else can open, and that vanishes however this process ends. */
export function openPrivate(folder: string): number {
  const unnamed = platform().openUnnamed(folder, 0o600, false);
  if (unnamed !== undefined) return unnamed;
  const path = temporaryPath(folder);
  const fd = openSync(path, 'wx+', 0o600);
  unlinkSync(path);
  return fd;
}
