import { closeSync } from 'node:fs';
import type { HeldInput } from '../../targets/command/held-input.ts';
import { reasonOf } from '../errors.ts';
import { type AttemptInput, type Input, nameOfDescriptor } from '../input.ts';
import { startHelper } from '../start-helper.ts';
import { Lender } from './pipe-feeder.ts';
import type { Linux } from './system-calls.ts';

/** Gives every attempt the same bytes from a pipe, and takes from it only those that some attempt has read. */
export class ExactPipe implements Input {
  /** That of the last attempt to end, if its input had not ended: a process in the background may still read. */
  #lastLender: Lender | undefined;

  constructor(
    readonly native: Linux,
    readonly source: number,
    readonly held: HeldInput,
  ) {}

  get isSpent(): boolean {
    return this.held.refusal !== undefined;
  }

  #closeLastPipe(): void {
    if (this.#lastLender) closeSync(this.#lastLender.pipe);
    this.#lastLender = undefined;
  }

  begin(): AttemptInput {
    this.#closeLastPipe();
    const { read, write } = this.native.pipe();
    const lender = new Lender(this.native, this.source, write, this.held);
    let failure: unknown;
    const hasEnded = lender
      .run()
      .catch((error: unknown) => Boolean((failure = error)))
      .then((isOver) => {
        if (isOver) closeSync(write);
        return isOver;
      });
    const end = async (): Promise<void> => {
      lender.stop();
      const isOver = await hasEnded;
      closeSync(read);
      if (failure) throw new Error(`cannot read ${nameOfDescriptor(this.source)}: ${reasonOf(failure)}`);
      if (isOver) return;
      lender.withdraw();
      this.#closeLastPipe();
      this.#lastLender = lender;
    };
    return { fd: read, end };
  }

  /** If the last attempt has left a process that may still read, another goes on lending to it in our place. */
  close(): void {
    const lender = this.#lastLender;
    if (lender && !this.native.isHungUp(lender.pipe)) {
      const { position, pipe } = lender;
      const replaySize = Math.max(0, this.held.size - position);
      const replay = replaySize > 0 ? this.held.moveToFile(position) : 'ignore';
      const script = `require(process.argv[1]).main(${replaySize})`;
      const stdio = ['ignore', 'ignore', 'ignore', this.source, pipe, replay] as const;
      startHelper([process.execPath, '-e', script, `${__dirname}/background-feeder.js`], [...stdio]);
    }
    this.#closeLastPipe();
    this.held.clear();
  }
}
