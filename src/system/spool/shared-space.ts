import { tmpdir } from 'node:os';
import { CHUNK_SIZE } from '../pipes.ts';
import { openPrivate } from '../temporary-file.ts';
import { type FilePlace, readAt, type SpoolSpace, writeAt } from './space.ts';

/** Returns a maker of spaces in one file, so that a thousand spools need one descriptor and little memory. */
export function sharedSpaces(): () => SpoolSpace {
  let fd: number | undefined;
  const freeBlocks: number[] = [];
  let blockCount = 0;
  return () => {
    const blocks: number[] = [];
    function locate(position: number): FilePlace {
      const block = (blocks[Math.floor(position / CHUNK_SIZE)] ??= freeBlocks.pop() ?? blockCount++);
      return { fd: (fd ??= openPrivate(tmpdir())), offset: block * CHUNK_SIZE + (position % CHUNK_SIZE) };
    }
    return {
      inMemory: 1 << 14,
      write: (position, bytes) => writeAt(locate(position), bytes),
      read: (position, into) => readAt(locate(position), into),
      clear() {
        for (const block of blocks.splice(0)) freeBlocks.push(block);
      },
    };
  };
}
