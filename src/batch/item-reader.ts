import { fstatSync, readSync } from 'node:fs';
import { UsageError } from '../common/problems.ts';
import { codeOf, reasonOf } from '../system/errors.ts';
import { STDIN } from '../system/output.ts';
import { platform } from '../system/platform.ts';
import type { ItemSplitter } from './item-splitter.ts';
import type { Item } from './item.ts';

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
    // A file's end may have come without having been read.
    return this.#hasEnded || (this.#size !== undefined && this.splitter.position >= fstatSync(STDIN).size);
  }

  /** From 0 to 1, if that is known. */
  get shareTaken(): number | undefined {
    if (this.isUsedUp) return 1;
    return this.#size ? Math.min(this.splitter.position / this.#size, 1) : undefined;
  }

  /** Returns whether there was nothing more. */
  #add(length: number): boolean {
    if (length > 0) this.splitter.add(this.#buffer.subarray(0, length));
    return length === 0;
  }

  #end(): void {
    this.splitter.end();
    this.#hasEnded = true;
  }

  /** Undefined at the end of the input, or once `abort` has fired. */
  async next(abort: AbortSignal): Promise<Item | undefined> {
    while (!abort.aborted) {
      const item = this.splitter.take();
      if (item !== undefined || this.#hasEnded) return item;
      try {
        const length = await platform().readWhenReady(STDIN, this.#buffer, abort);
        if (length === undefined || !(this.#add(length) || platform().stateOfPipe(STDIN) === 'ended')) continue;
        // Ctrl-C ends a pipe too, by killing its writer. That is no true end, so the signal gets a turn to be heard.
        await new Promise((resolve) => setImmediate(setImmediate, resolve));
        if (!abort.aborted) this.#end();
      } catch (error) {
        if (!codeOf(error)) throw error;
        if (codeOf(error) !== 'EAGAIN') throw new UsageError([`cannot read the items from stdin: ${reasonOf(error)}`]);
        await new Promise((resolve) => setTimeout(resolve, NOT_READY_MS));
      }
    }
    return undefined;
  }

  /**
   * The items that are left: all of a file's, and of a stream's those that have been read, and the rest of the last.
   * `mayBeCutOff` is whether a stream's writer may have been killed.
   */
  *rest(mayBeCutOff: boolean): Generator<Item> {
    const isFile = this.#size !== undefined;
    const hasMore = (): boolean => {
      const state = platform().stateOfPipe(STDIN);
      return isFile || state === 'ended' || (state === 'readable' && this.splitter.isInMidItem);
    };
    for (;;) {
      const item = this.splitter.take();
      if (item) yield item;
      else if (this.#hasEnded || !hasMore()) return;
      // A byte at a time, so that the stream's next reader starts with a whole item.
      else if (!this.#add(readSync(STDIN, this.#buffer, 0, isFile ? READ_SIZE : 1, null))) continue;
      else if (isFile || !mayBeCutOff) this.#end();
      else return;
    }
  }
}
