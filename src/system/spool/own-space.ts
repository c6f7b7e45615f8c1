// Holding a large stream mostly costs new pages of the page cache, which only one thread at a time can add to a file.
// So its blocks go to several files at once. A file that has been sent on is closed, and its pages serve the receiver.
import { BufferPool } from '../buffer-pool.ts';
import { CHUNK_SIZE } from '../pipes.ts';
import { BlockFile } from './block-file.ts';
import { type FilePlace, readAt, type SpoolSpace, writeAt } from './space.ts';

/** As many as Node has threads for. */
const MOST_BACKGROUND_WRITES = 4;
/** Later files are larger, so that a few dozen descriptors hold any stream. */
const blocksPerFile = (blocksHeld: number): number => Math.max(16, blocksHeld / 16);

const buffers = new BufferPool(CHUNK_SIZE);

/** CHUNK_SIZE bytes of the stream. They are in memory until all of them have come and been written. */
interface Block {
  memory: Buffer | undefined;
  place?: FilePlace & { readonly file: BlockFile };
}

const blockNumberOf = (position: number): number => Math.floor(position / CHUNK_SIZE);

/** Private temporary files, for one stream. */
export class OwnSpace implements SpoolSpace {
  readonly inMemory = 4 * CHUNK_SIZE;
  readonly #blocks = new Map<number, Block>();
  readonly #backgroundWrites = new Set<Promise<void>>();
  #filesWithRoom: BlockFile[] = [];
  /** A block that could not be written stays in memory. The next is written in the foreground, to throw the reason. */
  #hasBackgroundFailed = false;

  get #isBusy(): boolean {
    return this.#backgroundWrites.size >= MOST_BACKGROUND_WRITES;
  }

  #idleFile(): BlockFile {
    const mostBlocks = blocksPerFile(this.#blocks.size);
    this.#filesWithRoom = this.#filesWithRoom.filter((file) => file.isOpen && file.blockCount < mostBlocks);
    const idle = this.#filesWithRoom.find((file) => !file.isBeingWritten);
    const file = idle ?? new BlockFile();
    if (!idle) this.#filesWithRoom.push(file);
    return file;
  }

  #store(block: Block, memory: Buffer): void {
    const file = this.#idleFile();
    block.place = { file, fd: file.fd, offset: file.addBlock() };
    const freeMemory = (): void => {
      block.memory = undefined;
      buffers.giveBack(memory);
    };
    if (this.#isBusy || this.#hasBackgroundFailed) {
      writeAt(block.place, memory);
      return freeMemory();
    }
    const writing = file.writeInBackground(block.place.offset, memory).then((isWritten) => {
      this.#backgroundWrites.delete(writing);
      if (isWritten) freeMemory();
      else this.#hasBackgroundFailed = true;
    });
    this.#backgroundWrites.add(writing);
  }

  write(position: number, bytes: Buffer): void {
    const block = this.#blocks.get(blockNumberOf(position)) ?? { memory: undefined };
    this.#blocks.set(blockNumberOf(position), block);
    const memory = (block.memory ??= buffers.take());
    memory.set(bytes, position % CHUNK_SIZE);
    if ((position + bytes.length) % CHUNK_SIZE === 0) this.#store(block, memory);
  }

  whenReady(): Promise<void> | undefined {
    return this.#isBusy ? Promise.race(this.#backgroundWrites) : undefined;
  }

  read(position: number, into: Buffer): void {
    const place = this.placeOf(position);
    if (place) readAt(place, into);
    else this.#blocks.get(blockNumberOf(position))?.memory?.copy(into, 0, position % CHUNK_SIZE);
  }

  placeOf(position: number): FilePlace | undefined {
    const { memory, place } = this.#blocks.get(blockNumberOf(position)) ?? {};
    return place && !memory ? { fd: place.fd, offset: place.offset + (position % CHUNK_SIZE) } : undefined;
  }

  release(end: number): void {
    for (const [number, { memory, place }] of this.#blocks) {
      if (number >= blockNumberOf(end)) return;
      this.#blocks.delete(number);
      if (place) place.file.letGo();
      else if (memory) buffers.giveBack(memory);
    }
  }

  clear(): void {
    this.release(Infinity);
  }
}
