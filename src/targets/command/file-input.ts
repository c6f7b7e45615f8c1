import { readSync, writeSync } from 'node:fs';
import { tmpdir } from 'node:os';
import type { Notifier } from '../../common/notifier.ts';
import { reasonOf } from '../../system/errors.ts';
import { type AttemptInput, type Input, nameOfDescriptor } from '../../system/input.ts';
import { CHUNK_SIZE } from '../../system/pipes.ts';
import { platform } from '../../system/platform.ts';
import { openPrivate } from '../../system/temporary-file.ts';

const positionOf = (fd: number): number => platform().moveForward(fd, 0);

/**
 * A file that the caller has opened. The caller may be reading it too, so its position never moves back: each attempt
 * gets one of its own, and the caller's moves on at the end, by what the last attempt read.
 */
export class FileInput implements Input {
  readonly #start: number;
  /** Where the file cannot be opened again, the first attempt has the caller's descriptor, which saves a copy. */
  #callersDescriptor: 'unused' | 'in-use' | 'withheld';
  #readFromCallers = 0;
  #readByLast = 0;

  constructor(
    readonly fd: number,
    readonly notifier: Notifier,
    attemptsOverlap: boolean,
  ) {
    this.#start = positionOf(fd);
    this.#callersDescriptor = attemptsOverlap ? 'withheld' : 'unused';
  }

  #copy(): number {
    try {
      if (this.#start < 0) throw new Error('its position is unknown');
      // The bytes keep their positions.
      const [copy, buffer] = [openPrivate(tmpdir()), Buffer.allocUnsafe(CHUNK_SIZE)];
      for (let at = this.#start, length; (length = readSync(this.fd, buffer, 0, CHUNK_SIZE, at)) > 0;) {
        at += writeSync(copy, buffer, 0, length, at);
      }
      return copy;
    } catch (error) {
      const what = `cannot copy the file on ${nameOfDescriptor(this.fd)} to ${tmpdir()} for another attempt`;
      throw new Error(`${what} (${reasonOf(error)}); pipe it in with cat instead`, { cause: error });
    }
  }

  #end(own: number): void {
    this.#readByLast = positionOf(own) - this.#start;
    if (platform().closeAndMoveLock(own, this.fd)) return;
    this.notifier.warn(`the command's lock on ${nameOfDescriptor(this.fd)} is not the caller's; open it for writing`);
  }

  begin(): AttemptInput {
    const { fd } = this;
    // An empty file is usually there for flock(1), whose lock belongs to the caller's own descriptor.
    const isEmpty = readSync(fd, Buffer.alloc(1), 0, 1, 0) === 0;
    const reopened = isEmpty || this.#start < 0 ? undefined : platform().reopen(fd);
    if (isEmpty || (reopened === undefined && this.#callersDescriptor === 'unused')) {
      this.#callersDescriptor = 'in-use';
      return { fd };
    }
    if (this.#callersDescriptor === 'in-use') this.#readFromCallers = positionOf(fd) - this.#start;
    this.#callersDescriptor = 'withheld';
    const own = reopened ?? this.#copy();
    if (this.#start > 0) platform().moveForward(own, this.#start);
    return { fd: own, end: () => this.#end(own) };
  }

  close(): void {
    if (this.#readByLast > this.#readFromCallers) {
      platform().moveForward(this.fd, this.#readByLast - this.#readFromCallers);
    }
  }
}
