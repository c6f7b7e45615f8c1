import { fstatSync, statSync } from 'node:fs';
import { isatty } from 'node:tty';
import { unlessRefused } from './errors.ts';
import { platformIfChosen } from './platform.ts';

/** node:tty takes 3ms to load, so it is asked only about a device that may be one. */
export function isTerminal(fd: number): boolean {
  const stats = unlessRefused(() => fstatSync(fd));
  if (!stats?.isCharacterDevice() || stats.rdev === statSync('/dev/null', { throwIfNoEntry: false })?.rdev) {
    return false;
  }
  return platformIfChosen()?.isTerminal(fd) ?? isatty(fd);
}
