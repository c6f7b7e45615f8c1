import { tmpdir } from 'node:os';
import { CHUNK_SIZE } from '../pipes.ts';
import { openPrivate } from '../temporary-file.ts';
import { type FilePlace, readAt, type SpoolSpace, writeAt } from './space.ts';

/** The most that one spool keeps in memory, where the file takes no more. */
const MOST_IN_MEMORY = 16 << 20;

/** Spaces in one file, so that a thousand spools need one descriptor and little memory. */
export class SharedSpaces {
  /** What the file has not taken. */
  bytesInMemory = 0;
  readonly freeBlocks: number[] = [];
  blockCount = 0;
  #fd: number | undefined;

  get fd(): number {
    return (this.#fd ??= openPrivate(tmpdir()));
  }

  make(): SpoolSpace {
    return new SharedSpace(this);
  }
}

class SharedSpace implements SpoolSpace {
  readonly inMemory = 1 << 14;
  readonly #blocks: number[] = [];
  /** The bytes from the first write that failed on. */
  #rest: { readonly start: number; chunks: Buffer[]; size: number; readonly cause: unknown } | undefined;

  constructor(readonly shared: SharedSpaces) {}

  #locate(position: number): FilePlace {
    const { shared } = this;
    const block = (this.#blocks[Math.floor(position / CHUNK_SIZE)] ??= shared.freeBlocks.pop() ?? shared.blockCount++);
    return { fd: shared.fd, offset: block * CHUNK_SIZE + (position % CHUNK_SIZE) };
  }

  write(position: number, bytes: Buffer): void {
    try {
      if (!this.#rest) return writeAt(this.#locate(position), bytes);
    } catch (cause) {
      this.#rest = { start: position, chunks: [], size: 0, cause };
    }
    if (this.#rest.size + bytes.length > MOST_IN_MEMORY) throw this.#rest.cause;
    this.#rest.chunks.push(Buffer.from(bytes));
    this.#rest.size += bytes.length;
    this.shared.bytesInMemory += bytes.length;
  }

  read(position: number, into: Buffer): void {
    const rest = this.#rest;
    const inFile = Math.max(0, Math.min(into.length, (rest?.start ?? Infinity) - position));
    if (inFile > 0) readAt(this.#locate(position), into.subarray(0, inFile));
    if (!rest || inFile === into.length) return;
    if (rest.chunks.length > 1) rest.chunks = [Buffer.concat(rest.chunks)];
    rest.chunks[0]?.copy(into, inFile, position + inFile - rest.start);
  }

  clear(): void {
    for (const block of this.#blocks.splice(0)) this.shared.freeBlocks.push(block);
    this.shared.bytesInMemory -= this.#rest?.size ?? 0;
    this.#rest = undefined;
  }
}
