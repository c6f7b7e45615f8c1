import { closeSync } from 'node:fs';
import { reasonOf } from '../errors.ts';
import { type AttemptInput, type HeldBytes, type Input, nameOfDescriptor } from '../input.ts';
import { startHelper } from '../start-helper.ts';
import { PipeFeeder } from './pipe-feeder.ts';
import type { SystemCalls } from './system-calls.ts';

/** Gives every attempt the same bytes from a pipe, and takes from it only those that some attempt has read. */
export class ExactPipe implements Input {
  /** That of the last attempt to end, if its input had not ended: a process in the background may still read. */
  #lastFeeder: PipeFeeder | undefined;

  constructor(
    readonly calls: SystemCalls,
    readonly source: number,
    readonly held: HeldBytes,
  ) {}

  get isSpent(): boolean {
    return this.held.taken > this.held.size;
  }

  #closeLastPipe(): void {
    if (this.#lastFeeder) closeSync(this.#lastFeeder.pipe);
    this.#lastFeeder = undefined;
  }

  begin(): AttemptInput {
    this.#closeLastPipe();
    const { read, write } = this.calls.pipe();
    const feeder = new PipeFeeder(this.calls, this.source, write, this.held);
    let failure: unknown;
    const hasEnded = feeder
      .run()
      .catch((error: unknown) => Boolean((failure = error)))
      .then((isOver) => {
        if (isOver) closeSync(write);
        return isOver;
      });
    const end = async (): Promise<void> => {
      feeder.stop();
      const isOver = await hasEnded;
      closeSync(read);
      if (failure) throw new Error(`cannot read ${nameOfDescriptor(this.source)}: ${reasonOf(failure)}`);
      if (isOver) return;
      feeder.takeBackUnread();
      this.#closeLastPipe();
      this.#lastFeeder = feeder;
    };
    return { fd: read, end };
  }

  /** If the last attempt has left a process that may still read, a helper goes on feeding it in our place. */
  close(): void {
    const feeder = this.#lastFeeder;
    if (feeder && !this.calls.isHungUp(feeder.pipe)) {
      const { position, pipe } = feeder;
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
