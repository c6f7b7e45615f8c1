import { closeSync, readSync } from 'node:fs';
import { Socket } from 'node:net';
import { BufferPool } from './buffer-pool.ts';
import { codeOf } from './errors.ts';
import { CHUNK_SIZE, HEAVY_TRAFFIC, type PipeState } from './pipes.ts';
import { startTicking, stopTicking, type Ticking } from './shared-timer.ts';

const smallBuffers = new BufferPool(1 << 16);
const largeBuffers = new BufferPool(CHUNK_SIZE);
/** Keeps memory flat however many commands run at once. */
const MOST_LARGE_BUFFERS = 8;
/** A socket costs more than all the rest of a quick command. So at first the pipe is polled instead. */
const MOST_POLLS = 10;

/** Without these, a pipe is read through a socket from the start. */
interface PipeCalls {
  bytesUnread(fd: number): number;
  stateOfPipe(fd: number): PipeState;
  enlargePipe(fd: number): void;
}

/** Reads a pipe only when asked, into one buffer. A chunk is valid until the next read. */
export class PipeReader implements Ticking {
  ended = false;
  readonly #smallBuffer = smallBuffers.take();
  #largeBuffer: Buffer | undefined;
  #bytesRead = 0;
  #socket: Socket | undefined;
  #polls = 0;
  #waitingChunk: Buffer | null = null;
  #error: Error | undefined;
  #wake: (() => void) | undefined;
  #closed = false;

  constructor(
    readonly fd: number,
    readonly calls?: PipeCalls,
  ) {
    if (!calls) this.#openSocket();
  }

  get #buffer(): Buffer {
    return this.#largeBuffer ?? this.#smallBuffer;
  }

  #openSocket(): void {
    const callback = (length: number, buffer: Uint8Array): boolean => {
      this.#waitingChunk = Buffer.from(buffer.buffer, 0, length);
      this.#bytesRead += length;
      if (!this.#largeBuffer && this.#bytesRead >= HEAVY_TRAFFIC && largeBuffers.taken < MOST_LARGE_BUFFERS) {
        this.#largeBuffer = largeBuffers.take();
        this.calls?.enlargePipe(this.fd);
      }
      this.#wake?.();
      return false;
    };
    const options = { fd: this.fd, readable: true, writable: false, onread: { buffer: () => this.#buffer, callback } };
    this.#socket = new Socket(options);
    this.#socket.on('error', (error) => this.#end(error)).on('end', () => this.#end());
  }

  tick(): boolean {
    this.#polls += 1;
    const unread = this.calls?.bytesUnread(this.fd) ?? 0;
    if (this.#polls > MOST_POLLS || unread >= smallBuffers.size / 2) {
      this.#openSocket();
    } else if (unread > 0 || this.calls?.stateOfPipe(this.fd) === 'ended') {
      this.#waitingChunk = this.readNow();
      this.#wake?.();
    }
    return !this.#socket && unread === 0 && !this.ended;
  }

  #end(error?: Error): void {
    this.ended = true;
    this.#error = error;
    this.#wake?.();
  }

  #takeChunk(): Buffer | null {
    if (this.#error) throw this.#error;
    const chunk = this.#waitingChunk;
    this.#waitingChunk = null;
    return chunk;
  }

  /** Waits for the next chunk. Null at the end, or if `stopWaiting` is called. */
  async read(): Promise<Buffer | null> {
    if (!this.#waitingChunk && !this.ended) {
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
        if (this.#socket) this.#socket.resume();
        else startTicking(this);
      });
    }
    return this.#takeChunk();
  }

  stopWaiting(): void {
    stopTicking(this);
    this.#socket?.pause();
    this.#wake?.();
  }

  /** What the pipe holds at this moment, or null. */
  readNow(): Buffer | null {
    if (this.#waitingChunk || this.ended) return this.#takeChunk();
    // Until a socket has made it non-blocking, it is read only if that cannot wait.
    const state = this.#socket ? undefined : this.calls?.stateOfPipe(this.fd);
    if (state === 'ended') this.#end();
    if (state === 'ended' || state === 'empty') return null;
    try {
      const length = readSync(this.fd, this.#buffer);
      if (length > 0) return this.#buffer.subarray(0, length);
      this.#end();
    } catch (error) {
      if (codeOf(error) !== 'EAGAIN') throw error;
    }
    return null;
  }

  close(): void {
    if (this.#closed) return;
    this.#closed = true;
    stopTicking(this);
    if (this.#socket) this.#socket.destroy();
    else closeSync(this.fd);
    this.#end();
    smallBuffers.giveBack(this.#smallBuffer);
    if (this.#largeBuffer) largeBuffers.giveBack(this.#largeBuffer);
  }
}
