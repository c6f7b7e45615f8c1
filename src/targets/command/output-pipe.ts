import { closeSync } from 'node:fs';
import type { PipeReader } from '../../system/pipe-reader.ts';
import { CHUNK_SIZE } from '../../system/pipes.ts';
import { platform } from '../../system/platform.ts';
import { hasOpen } from '../../system/procfs.ts';
import { startHelper } from '../../system/start-helper.ts';

/** Takes a chunk, and resolves to whether it wants more. */
export type Sink = (chunk: Buffer) => Promise<boolean>;

const GRACE_POLL_MS = 2;

/** A pipe that one attempt writes to, and that retryctl reads. */
export class OutputPipe {
  /** The end to give to the command. */
  readonly fd: number;
  readonly #reader: PipeReader;
  readonly #sink: Sink;
  #pumping: Promise<void>;
  #isPumping = true;
  #hasWritingEnd = true;

  constructor(sink: Sink) {
    const pipe = platform().makePipe();
    this.fd = pipe.write;
    this.#reader = platform().readPipe(pipe.read);
    this.#sink = sink;
    this.#pumping = this.#pump();
  }

  async #pass(chunk: Buffer): Promise<void> {
    // Closing the pipe tells the command, with SIGPIPE, just as if it had written there itself.
    if (!(await this.#sink(chunk))) this.#reader.close();
  }

  async #pump(): Promise<void> {
    while (this.#isPumping) {
      const chunk = await this.#reader.read();
      if (!chunk) return;
      await this.#pass(chunk);
    }
  }

  /** Passes on one pipeful at most, since a process in the background could keep it full for ever. */
  async #passWhatIsThere(): Promise<void> {
    for (let passed = 0; passed <= CHUNK_SIZE;) {
      const chunk = this.#reader.readNow();
      if (!chunk) return;
      passed += chunk.length;
      await this.#pass(chunk);
    }
  }

  /** The command has ended: takes all that it wrote. Resolves to whether every process has closed the pipe. */
  async catchUp(): Promise<boolean> {
    if (this.#hasWritingEnd) closeSync(this.fd);
    this.#hasWritingEnd = false;
    this.#isPumping = false;
    this.#reader.stopWaiting();
    await this.#pumping;
    await this.#passWhatIsThere();
    return this.#reader.ended;
  }

  /** After `catchUp`, goes on reading until the pipe is closed, or `drain` is called. */
  readToEnd(): Promise<void> {
    this.#isPumping = true;
    return (this.#pumping = this.#pump());
  }

  isWrittenBy(pid: number): boolean {
    return hasOpen(pid, this.#reader.fd, 'writing');
  }

  /** Takes all that the command wrote, and what others add within `graceMs`. */
  async drain(graceMs: number): Promise<void> {
    if (await this.catchUp()) return;
    for (let waited = 0; waited < graceMs && !this.#reader.ended; waited += GRACE_POLL_MS) {
      await new Promise((resolve) => setTimeout(resolve, GRACE_POLL_MS));
      await this.#passWhatIsThere();
    }
  }

  /** Lets go of the pipe. If something in the background still has it open, a `cat` carries on in our place. */
  release(destination: number | 'ignore'): void {
    if (!this.#reader.ended) startHelper(['cat'], [this.#reader.fd, destination, 'ignore']);
    this.#reader.close();
  }
}
