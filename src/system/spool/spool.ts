import { tmpdir } from 'node:os';
import { formatSize } from '../../common/sizes.ts';
import { sendFromFile, writeAll } from '../async-output.ts';
import { BufferPool } from '../buffer-pool.ts';
import { isPipe } from '../descriptors.ts';
import { reasonOf } from '../errors.ts';
import { CHUNK_SIZE, HEAVY_TRAFFIC } from '../pipes.ts';
import { platform } from '../platform.ts';
import { OwnSpace } from './own-space.ts';
import type { SpoolSpace } from './space.ts';

const NOTHING: Buffer = Buffer.alloc(0);
const windows = new BufferPool(CHUNK_SIZE);

/** How many of the bytes from `position` to `end` are next to each other in a space. */
const runLength = (position: number, end: number): number =>
  Math.min(end - position, CHUNK_SIZE - (position % CHUNK_SIZE));

export function* chunksOf(held: Pick<Spool, 'size' | 'read'>, start: number): Generator<Buffer> {
  for (let position = start; position < held.size;) {
    const chunk = held.read(position);
    position += chunk.length;
    yield chunk;
  }
}

/** Holds bytes: the first in memory, and the rest in private temporary files. */
export class Spool {
  size = 0;
  /** Why it takes no more, once it has refused a chunk. */
  refusal: string | undefined;
  #memory = NOTHING;

  constructor(
    readonly limit: number,
    readonly space: SpoolSpace = new OwnSpace(),
  ) {}

  /** Most outputs are one small chunk. Any other gets all its memory at once. */
  #makeRoom(size: number): void {
    if (size <= this.#memory.length) return;
    const old = this.#memory;
    this.#memory = Buffer.allocUnsafe(old === NOTHING ? size : this.space.inMemory);
    this.#memory.set(old);
  }

  /** Takes the whole chunk, or none of it. */
  append(chunk: Buffer): boolean {
    const { size, space } = this;
    const end = size + chunk.length;
    if (end > this.limit) this.refusal ??= `it passed --max-buffer (${formatSize(this.limit)})`;
    if (this.refusal) return false;
    try {
      this.#makeRoom(Math.min(end, space.inMemory));
      for (let position = size + (size < space.inMemory ? chunk.copy(this.#memory, size) : 0); position < end;) {
        const length = runLength(position, end);
        space.write(position, chunk.subarray(position - size, position - size + length));
        position += length;
      }
      this.size = end;
      return true;
    } catch (error) {
      this.refusal = `${tmpdir()} cannot take it (${reasonOf(error)}; TMPDIR names another place)`;
      return false;
    }
  }

  replaceWith(chunks: Iterable<Buffer>): void {
    this.clear();
    for (const chunk of chunks) this.append(chunk);
  }

  /** Some of the bytes from `position` on. Those from the file are read into `window`, if one is given. */
  read(position: number, window?: Buffer): Buffer {
    const length = runLength(position, this.size);
    if (position < this.space.inMemory) return this.#memory.subarray(position, position + length);
    const bytes = window?.subarray(0, length) ?? Buffer.allocUnsafe(length);
    this.space.read(position, bytes);
    return bytes;
  }

  /** Writes out all that it holds, and is empty afterwards. */
  async moveTo(fd: number, destination?: string): Promise<void> {
    if (this.size >= HEAVY_TRAFFIC) platform().enlargePipe(fd);
    // Unlike write(2), sendfile(2) does not lock a file's offset, so runs that share one would overwrite each other.
    const maySendInPlace = this.size > this.space.inMemory && isPipe(fd);
    const window = windows.take();
    try {
      for (let position = 0; position < this.size;) {
        const place = maySendInPlace && this.space.placeOf?.(position);
        const sent = place ? await sendFromFile(fd, place.fd, place.offset, runLength(position, this.size)) : 0;
        const chunk = sent > 0 ? undefined : this.read(position, window);
        if (chunk) await writeAll(fd, chunk, destination);
        position += chunk?.length ?? sent;
        this.space.release?.(position);
      }
    } finally {
      windows.giveBack(window);
      this.clear();
    }
  }

  clear(): void {
    this.space.clear();
    this.refusal = undefined;
    this.size = 0;
  }
}
