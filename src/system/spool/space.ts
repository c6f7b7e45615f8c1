import { readSync, writeSync } from 'node:fs';

export interface FilePlace {
  readonly fd: number;
  readonly offset: number;
}

/** Where a spool keeps its later bytes. They are written in order, and no call crosses a multiple of CHUNK_SIZE. */
export interface SpoolSpace {
  /** How many of the first bytes the spool keeps in memory instead. */
  readonly inMemory: number;
  write(position: number, bytes: Buffer): void;
  read(position: number, into: Buffer): void;
  /** Where a byte is, if it is in a file and will never be overwritten there. */
  placeOf?(position: number): FilePlace | undefined;
  /** The bytes before `end` will not be read again. */
  release?(end: number): void;
  clear(): void;
}

/** A write may take only some bytes, as the disk fills. The next then fails with the reason. */
export function writeAt({ fd, offset }: FilePlace, bytes: Buffer): void {
  for (let done = 0; done < bytes.length;) done += writeSync(fd, bytes, done, bytes.length - done, offset + done);
}

/** Fills the whole buffer, since whatever was left in it would pass for the stream's bytes. */
export function readAt({ fd, offset }: FilePlace, into: Buffer): void {
  for (let done = 0; done < into.length;) {
    const length = readSync(fd, into, done, into.length - done, offset + done);
    if (length === 0) throw new Error('a temporary file has lost some of the held data; TMPDIR names another place');
    done += length;
  }
}
