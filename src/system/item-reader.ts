import { fstatSync, read, readSync } from 'node:fs';
import { promisify } from 'node:util';
import { untilAborted } from '../common/abort.ts';
import { UsageError } from '../common/problems.ts';
import { codeOf, reasonOf } from './errors.ts';
import type { ItemSplitter } from './item-splitter.ts';
import { linux } from './linux.ts';
import { STDIN } from './output.ts';

const READ_SIZE = 1 << 16;
const NOT_READY_MS = 5;

/** Reads items from stdin, only as they are asked for. */
export class ItemReader {
  /** Set if the input is a file. */
  readonly #size: number | undefined;
  readonly #buffer = Buffer.allocUnsafe(READ_SIZE);
  #hasEnded = false;

  constructor(readonly splitter: ItemSplitter) {
    const stats = fstatSync(STDIN);
    this.#size = stats.isFile() ? stats.size : undefined;
  }

  get isUsedUp(): boolean {
    if (!this.splitter.isEmpty) return false;
    if (this.#hasEnded) return true;
    // The end may have come without having been read.
    if (this.#size === undefined) return linux()?.stateOfPipe(STDIN) === 'ended';
    return this.splitter.position >= fstatSync(STDIN).size;
  }

  /** From 0 to 1, if that is known. */
  get shareTaken(): number | undefined {
    if (this.isUsedUp) return 1;
    return this.#size ? Math.min(this.splitter.position / this.#size, 1) : undefined;
  }

  #add(length: number): void {
    this.#hasEnded = length === 0;
    this.splitter.add(this.#buffer.subarray(0, length));
  }

  #readNow(size: number): void {
    this.#add(readSync(STDIN, this.#buffer, 0, size, null));
  }

  async #read(abort: AbortSignal): Promise<void> {
    const native = linux();
    // A read cannot be called off, so where it can be, the waiting is done without one.
    if (native) {
      await untilAborted(native.whenReadable(STDIN), abort);
      if (!abort.aborted && native.isReadable(STDIN)) this.#readNow(READ_SIZE);
    } else {
      const reading = promisify(read)(STDIN, this.#buffer, 0, READ_SIZE, null).then(({ bytesRead }) =>
        this.#add(bytesRead),
      );
      await (this.#size === undefined ? untilAborted(reading, abort) : reading);
    }
  }

  /** Undefined at the end of the input, or once `abort` has fired. */
  async next(abort: AbortSignal): Promise<string | undefined> {
    while (!abort.aborted) {
      const item = this.splitter.take();
      if (item !== undefined || this.#hasEnded) return item;
      try {
        await this.#read(abort);
      } catch (error) {
        if (!codeOf(error)) throw error;
        if (codeOf(error) !== 'EAGAIN') throw new UsageError([`cannot read the items from stdin: ${reasonOf(error)}`]);
        await new Promise((resolve) => setTimeout(resolve, NOT_READY_MS));
      }
    }
    return undefined;
  }

  /** The items that are left: all of a file's, and of a stream's those that have been read, and one more. */
  *rest(): Generator<string> {
    for (let isLast = false; ;) {
      const item = this.splitter.take();
      if (item !== undefined) {
        yield item;
        if (isLast) return;
      } else if (this.#hasEnded || (this.#size === undefined && !linux()?.isReadable(STDIN))) {
        return;
      } else {
        // A byte at a time, so that the stream's next reader starts with a whole item.
        isLast = this.#size === undefined;
        this.#readNow(isLast ? 1 : READ_SIZE);
      }
    }
  }
}
