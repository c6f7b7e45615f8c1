// Where a spool keeps its bytes.
import { closeSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { CHUNK_SIZE } from '../pipes.ts';
import { openPrivate } from '../temporary-file.ts';

export interface SpoolSpace {
  /** How many of the first bytes stay in memory. */
  readonly inMemory: number;
  /** Its part of the file is used again once it is cleared. */
  readonly isShared: boolean;
  /** Where a byte is kept. Those after it follow on, up to the next multiple of CHUNK_SIZE. */
  locate(position: number): { readonly fd: number; readonly offset: number };
  clear(): void;
}

/** A private temporary file, with each byte at its own offset. */
export class OwnSpace implements SpoolSpace {
  readonly inMemory = 4 * CHUNK_SIZE;
  readonly isShared = false;
  #fd: number | undefined;

  locate(position: number): { fd: number; offset: number } {
    return { fd: (this.#fd ??= openPrivate(tmpdir())), offset: position };
  }

  clear(): void {
    if (this.#fd !== undefined) closeSync(this.#fd);
    this.#fd = undefined;
  }
}

/** Returns a maker of spaces in one file, so that a thousand spools need one descriptor and little memory. */
export function sharedSpaces(): () => SpoolSpace {
  const file = new OwnSpace();
  const freeBlocks: number[] = [];
  let blockCount = 0;
  return () => {
    const blocks: number[] = [];
    return {
      inMemory: 1 << 14,
      isShared: true,
      locate(position) {
        const block = (blocks[Math.floor(position / CHUNK_SIZE)] ??= freeBlocks.pop() ?? blockCount++);
        return file.locate(block * CHUNK_SIZE + (position % CHUNK_SIZE));
      },
      clear() {
        for (const block of blocks.splice(0)) freeBlocks.push(block);
      },
    };
  };
}
