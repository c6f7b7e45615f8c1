import { close } from 'node:fs';
import { tmpdir } from 'node:os';
import { CHUNK_SIZE } from '../pipes.ts';
import { openPrivate } from '../temporary-file.ts';
import { type FilePlace, readAt, type SpoolSpace, writeAt } from './space.ts';

/** Later files are larger, so that a few dozen descriptors hold any stream. */
const sizeOfFileAt = (position: number): number => CHUNK_SIZE * Math.max(16, Math.floor(position / CHUNK_SIZE / 8));

/** Private temporary files for one stream, one after another. Closing one that has been sent frees its pages for the receiver. */
export class OwnSpace implements SpoolSpace {
  readonly inMemory = 4 * CHUNK_SIZE;
  #files: { readonly fd: number; readonly start: number; readonly end: number }[] = [];

  placeOf(position: number): FilePlace | undefined {
    const file = this.#files.find(({ start, end }) => start <= position && position < end);
    return file && { fd: file.fd, offset: position - file.start };
  }

  #placeFor(position: number): FilePlace {
    const place = this.placeOf(position);
    if (place) return place;
    const fd = openPrivate(tmpdir());
    this.#files.push({ fd, start: position, end: position + sizeOfFileAt(position) });
    return { fd, offset: 0 };
  }

  write(position: number, bytes: Buffer): void {
    writeAt(this.#placeFor(position), bytes);
  }

  read(position: number, into: Buffer): void {
    readAt(this.#placeFor(position), into);
  }

  release(position: number): void {
    for (const { fd, end } of this.#files) if (end <= position) close(fd, () => {});
    this.#files = this.#files.filter(({ end }) => end > position);
  }

  clear(): void {
    this.release(Infinity);
  }
}
