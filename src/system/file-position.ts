// The position in an open file, which every descriptor that was inherited or copied from the first one shares.
import { closeSync, constants, openSync, readFileSync, readSync, writeSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { isReadOnly } from './descriptors.ts';
import { unlessRefused } from './errors.ts';
import { isLinux } from './linux/libc.ts';
import { linux } from './linux/system-calls.ts';
import { CHUNK_SIZE } from './pipes.ts';
import { askPerl } from './portable/perl.ts';
import { openPrivate } from './temporary-file.ts';

const SEEK_CUR = 1;

/** Returns the new position. */
export function moveForward(fd: number, bytes: number): number {
  return linux()?.seek(fd, bytes, SEEK_CUR) ?? Number(askPerl(`0 + (sysseek(STDIN, ${bytes}, 1) // -1)`, fd) || -1);
}

export const positionOf = (fd: number): number => moveForward(fd, 0);

/** Whether two descriptors of one file are copies, as after `3<&0`. A flag that is set on one then shows on the other. */
export function sharePosition(a: number, b: number): boolean {
  const native = linux();
  if (!native) {
    const flip = 'fcntl(STDIN, F_SETFL, fcntl(STDIN, F_GETFL, 0) ^ O_NONBLOCK)';
    const look = 'fcntl(B, F_GETFL, 0)';
    return askPerl(`do { open B, "<&=3"; $x = ${look}; ${flip}; $y = ${look}; ${flip}; $x != $y }`, a, b) === '1';
  }
  const [own, before] = [native.statusFlags(a), native.statusFlags(b)];
  native.setStatusFlags(a, own ^ constants.O_NONBLOCK);
  const after = native.statusFlags(b);
  native.setStatusFlags(a, own);
  return before !== after;
}

/** The same file with a position of its own. Undefined without /proc, or if this user could not have opened it. */
export function reopen(fd: number): number | undefined {
  const flags = linux()?.statusFlags(fd) ?? (isReadOnly(fd) ? constants.O_RDONLY : constants.O_RDWR);
  return isLinux ? unlessRefused(() => openSync(`/proc/self/fd/${fd}`, flags)) : undefined;
}

/** A private copy of the bytes from `start` on, at the same positions. Its own position is 0. */
export function copyToTemporaryFile(fd: number, start: number): number {
  const copy = openPrivate(tmpdir());
  const buffer = Buffer.allocUnsafe(CHUNK_SIZE);
  for (let at = start, length; (length = readSync(fd, buffer, 0, CHUNK_SIZE, at)) > 0;) {
    at += writeSync(copy, buffer, 0, length, at);
  }
  return copy;
}

/** Closes `from`, and gives `to` the lock that flock(2) has put on it, if any. Returns false if that fails. */
export function closeAndMoveLock(from: number, to: number): boolean {
  const info = unlessRefused(() => readFileSync(`/proc/self/fdinfo/${from}`, 'latin1'));
  const kind = /^lock:.* FLOCK +\w+ +(\w+)/m.exec(info ?? '')?.[1];
  closeSync(from);
  return kind === undefined || linux()?.tryLock(to, kind === 'READ' ? 'shared' : 'exclusive') === true;
}
