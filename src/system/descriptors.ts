import { fstatSync, openSync, readSync, type Stats, writeSync } from 'node:fs';
import { lazily } from '../common/lazily.ts';
import { succeeds } from './errors.ts';

/** Node hands its children sockets where a shell would hand them pipes. */
export function isPipe(fd: number): boolean {
  const stats = fstatSync(fd);
  return stats.isFIFO() || stats.isSocket();
}

export const isSameFile = (a: Stats, b: Stats): boolean => a.dev === b.dev && a.ino === b.ino;
export const areSameStream = (a: number, b: number): boolean => isSameFile(fstatSync(a), fstatSync(b));

export const nullDevice = lazily(() => openSync('/dev/null', 'r+'));

export const isFifo = (fd: number): boolean => fstatSync(fd).isFIFO();

/** Whether it is a file or a disk, and open for reading. A read at a position takes nothing from it. */
export function isReadableFile(fd: number): boolean {
  const stats = fstatSync(fd);
  const canRead = (): boolean => succeeds(() => readSync(fd, Buffer.alloc(1), 0, 1, 0));
  return (stats.isFile() || stats.isBlockDevice()) && canRead();
}

/** Whether a pipe or a file is open for reading only. Writing no bytes changes nothing in those. */
export const isReadOnly = (fd: number): boolean => !succeeds(() => writeSync(fd, Buffer.alloc(0)));

/** Whether the path is a name for a stream that is already open, even one that leads to a file. */
export const isOpenStream = (path: string): boolean => /^\/(dev\/(fd\/|std(out|err)$)|proc\/)/.test(path);
