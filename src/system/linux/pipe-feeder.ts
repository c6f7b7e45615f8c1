import { closeSync, constants, openSync, readSync, writeSync } from 'node:fs';
import { unlessRefused } from '../errors.ts';
import type { HeldBytes } from '../input.ts';
import { pauseFor } from '../output.ts';
import { CHUNK_SIZE, HEAVY_TRAFFIC } from '../pipes.ts';
import type { SystemCalls } from './system-calls.ts';

type Replay = Pick<HeldBytes, 'size' | 'taken' | 'read' | 'placeOf' | 'keep'>;

const SHORTEST_PAUSE_MS = 0.02;
/** Each pause is this share of the time waited so far, which bounds what polling adds to it. */
const PAUSE_SHARE = 1 / 8;
const LONGEST_PAUSE_MS = 25;

/** All feeders share it, so nothing stays in it across an `await`. */
const scratch = Buffer.allocUnsafeSlow(CHUNK_SIZE);

const millisecondsNow = (): number => Number(process.hrtime.bigint()) / 1e6;

/**
 * Fills a command's input pipe: first with the replay, and then with copies of the source's next bytes, which are
 * taken out of the source only once the command has read them. Linux has no event for a pipe becoming empty, so it polls.
 */
export class PipeFeeder {
  /** How many bytes the command has read. */
  position = 0;
  /** How many bytes were last put into the pipe, until it is known how many of them the command has read. */
  #inPipe = 0;
  #stopped = false;
  #wake: (() => void) | undefined;

  constructor(
    readonly calls: SystemCalls,
    readonly source: number,
    /** The writing end of the command's pipe. */
    readonly pipe: number,
    readonly replay: Replay,
  ) {
    calls.setStatusFlags(pipe, constants.O_NONBLOCK);
  }

  get #isReplaying(): boolean {
    return this.position < this.replay.size;
  }

  async #pause(waitingSince: number): Promise<void> {
    const length = Math.min((millisecondsNow() - waitingSince) * PAUSE_SHARE + SHORTEST_PAUSE_MS, LONGEST_PAUSE_MS);
    // A timer cannot be shorter than a millisecond.
    if (length < 1) pauseFor(length);
    await new Promise<void>((resolve) => {
      this.#wake = resolve;
      if (length < 1) setImmediate(resolve);
      else setTimeout(resolve, length);
    });
  }

  #fillFromReplay(): number {
    const { calls, pipe, position, replay } = this;
    const place = replay.placeOf(position);
    const sent = place && calls.sendFileNow(pipe, place.fd, place.offset, Math.min(CHUNK_SIZE, replay.size - position));
    return sent || writeSync(pipe, replay.read(position));
  }

  #fill(): number | 'nothing-yet' {
    if (this.#isReplaying) return this.#fillFromReplay();
    if (this.position < this.replay.taken) throw new Error('another item has read more of it than can be held');
    return this.calls.peek(this.source, this.pipe, scratch);
  }

  /** The command has read all but `unread` of the bytes in the pipe, so those now leave the source. */
  #consume(unread: number): void {
    const read = this.#inPipe - unread;
    this.#inPipe = 0;
    const stillInSource = this.position + read - this.replay.taken;
    if (stillInSource > 0) {
      // Another process may have read from the source meanwhile.
      const available = Math.min(stillInSource, this.calls.bytesUnread(this.source));
      this.replay.keep(scratch.subarray(0, available && readSync(this.source, scratch, 0, available, null)));
    }
    const isGettingHeavy = this.position < HEAVY_TRAFFIC && this.position + read >= HEAVY_TRAFFIC;
    if (isGettingHeavy) for (const fd of [this.source, this.pipe]) this.calls.enlargePipe(fd);
    this.position = Math.min(this.position + read, this.replay.taken);
  }

  /** Takes back what the command has not read. One read empties the pipe, so no byte's fate is in doubt. */
  takeBackUnread(): void {
    if (this.#inPipe === 0) return;
    const openReader = (): number => openSync(`/proc/self/fd/${this.pipe}`, constants.O_RDONLY | constants.O_NONBLOCK);
    const reader = this.calls.isHungUp(this.pipe) ? undefined : unlessRefused(openReader);
    if (reader === undefined) return this.#consume(this.calls.bytesUnread(this.pipe));
    const unread = unlessRefused(() => readSync(reader, scratch)) ?? 0;
    closeSync(reader);
    this.#consume(unread);
  }

  /** Resolves to whether the input has ended, and to false after `stop` or when no one is left to read. */
  async run(): Promise<boolean> {
    const { calls, source, pipe } = this;
    for (
      let waitingSince = millisecondsNow();
      !this.#stopped && !calls.isHungUp(pipe);
      await this.#pause(waitingSince)
    ) {
      if (this.#inPipe > 0 && calls.bytesUnread(pipe) === 0) {
        this.#consume(0);
        waitingSince = millisecondsNow();
      } else if (this.replay.taken + calls.bytesUnread(source) < this.position + this.#inPipe) {
        // Another process has read those bytes from the source, so the command must not get them too.
        this.takeBackUnread();
      }
      if (this.#inPipe > 0) continue;
      const filled = this.#fill();
      if (filled === 0) return true;
      if (filled !== 'nothing-yet') [this.#inPipe, waitingSince] = [filled, millisecondsNow()];
    }
    return false;
  }

  stop(): void {
    this.#stopped = true;
    this.#wake?.();
  }
}
