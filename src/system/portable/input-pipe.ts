import { closeSync, constants, openSync, readSync } from 'node:fs';
import { Socket } from 'node:net';
import { unlessRefused } from '../errors.ts';
import { CHUNK_SIZE } from '../pipes.ts';
import { makeFifo } from './fifo.ts';

const NUDGE_MS = 50;

/** The pipe that one attempt reads its input from, on the portable path. */
export class InputPipe {
  // The reading end stays open here too, so a write never fails and what went unread can be counted.
  readonly pipe = makeFifo();
  stopped = false;
  #sent = 0;
  #writer: Socket | undefined;
  #writing = true;
  #wake: (() => void) | undefined;
  #timer: NodeJS.Timeout | undefined;

  /** Resolves once the pipe has taken the whole chunk, or the input has stopped. */
  write(chunk: Buffer): Promise<void> {
    this.#writer ??= new Socket({ fd: this.pipe.write, readable: false, writable: true });
    return new Promise((resolve) => {
      this.#wake = resolve;
      this.#writer?.write(chunk, () => resolve());
      this.#sent += chunk.length;
    });
  }

  #closeWriter(): void {
    if (!this.#writing) return;
    this.#writing = false;
    if (this.#writer) this.#writer.destroy();
    else closeSync(this.pipe.write);
  }

  /** Lets the command see the end of its input. */
  finish(): void {
    this.#closeWriter();
    if (this.stopped) return;
    // Opening a FIFO as /dev/stdin blocks until it has a writer, so one keeps coming and going.
    const reopen = (): number => openSync(`/dev/fd/${this.pipe.read}`, constants.O_WRONLY | constants.O_NONBLOCK);
    this.#timer = setInterval(() => unlessRefused(() => closeSync(reopen())), NUDGE_MS);
  }

  stop(): void {
    this.stopped = true;
    clearTimeout(this.#timer);
    this.#wake?.();
  }

  /** Whether the command read any of what `write` sent. Finding out empties the pipe. */
  wasRead(): boolean {
    const neverWritten = this.#writer?.writableLength ?? 0;
    this.#closeWriter();
    const scratch = Buffer.allocUnsafe(CHUNK_SIZE);
    const leftInPipe = unlessRefused(() => readSync(this.pipe.read, scratch)) ?? 0;
    return leftInPipe + neverWritten < this.#sent;
  }

  close(): void {
    this.#closeWriter();
    closeSync(this.pipe.read);
  }
}
