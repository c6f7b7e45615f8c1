import { closeSync } from 'node:fs';
import { reasonOf } from '../../system/errors.ts';
import type { Linux, Pipe } from '../../system/linux.ts';
import { startHelper } from '../../system/spawn/start.ts';
import type { HeldInput } from './held-input.ts';
import type { Input } from './input.ts';
import { Lender } from './lender.ts';

interface AttemptInput {
  readonly pipe: Pipe;
  readonly lender: Lender;
  /** Resolves to the error, if there was one. */
  readonly lending: Promise<unknown>;
}

/** Gives every attempt the same bytes from a pipe, and takes from it only those that some attempt has read. */
export class ExactPipe implements Input {
  /** Until the input has ended, or no process of the attempt is left to read it. */
  #lender: Lender | undefined;
  #attempt: AttemptInput | undefined;

  constructor(
    readonly native: Linux,
    readonly source: number,
    readonly held: HeldInput,
  ) {}

  get overflowed(): boolean {
    return this.held.refusal !== undefined;
  }

  #closePipe(): void {
    if (this.#lender) closeSync(this.#lender.pipe);
    this.#lender = undefined;
  }

  async #lend(lender: Lender): Promise<unknown> {
    try {
      if (await lender.run()) this.#closePipe();
      return undefined;
    } catch (error) {
      this.#closePipe();
      return error;
    }
  }

  begin(): number {
    this.#closePipe();
    const pipe = this.native.pipe();
    const lender = new Lender(this.native, this.source, pipe.write, this.held);
    this.#lender = lender;
    this.#attempt = { pipe, lender, lending: this.#lend(lender) };
    return pipe.read;
  }

  async end(): Promise<void> {
    if (!this.#attempt) return;
    const { pipe, lender, lending } = this.#attempt;
    lender.stop();
    const failure = await lending;
    closeSync(pipe.read);
    if (failure) throw new Error(`cannot read stdin: ${reasonOf(failure)}`);
    this.#lender?.withdraw();
  }

  /** If the last attempt has left a process that may still read, another goes on lending to it in our place. */
  close(): void {
    const lender = this.#lender;
    if (lender && !this.native.isHungUp(lender.pipe)) {
      const { position, pipe } = lender;
      const replaySize = Math.max(0, this.held.size - position);
      const replay = replaySize > 0 ? this.held.moveToFile(position) : 'ignore';
      const script = `require(process.argv[1]).main(${replaySize})`;
      const stdio = ['ignore', 'ignore', 'ignore', this.source, pipe, replay] as const;
      startHelper([process.execPath, '-e', script, `${__dirname}/background-lender.js`], [...stdio]);
    }
    this.#closePipe();
    this.held.clear();
  }
}
