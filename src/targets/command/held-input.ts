import { writeSync } from 'node:fs';
import type { Notifier } from '../../common/notifier.ts';
import { nameOfDescriptor } from '../../system/input.ts';
import { linux } from '../../system/linux/system-calls.ts';
import { CHUNK_SIZE } from '../../system/pipes.ts';
import { Spool } from '../../system/spool/spool.ts';

/** The bytes that have been taken from a pipe, kept for later attempts. */
export class HeldInput extends Spool {
  taken = 0;
  readonly #window = Buffer.allocUnsafeSlow(CHUNK_SIZE);

  constructor(
    readonly source: number,
    maxBuffer: number,
    readonly notifier: Notifier,
  ) {
    super(maxBuffer);
  }

  /** The bytes are valid until the next read. */
  override read(position: number): Buffer {
    return super.read(position, this.#window);
  }

  sendTo(pipe: number, position: number): number {
    const place = this.space.placeOf?.(position);
    const sent =
      place && linux()?.sendFileNow(pipe, place.fd, place.offset, Math.min(CHUNK_SIZE, this.size - position));
    return sent || writeSync(pipe, this.read(position));
  }

  keep(chunk: Buffer): void {
    this.taken += chunk.length;
    if (this.refusal || this.append(chunk)) return;
    const cause = `${nameOfDescriptor(this.source)} can no longer be held, as ${this.refusal}`;
    this.notifier.note(`${cause}; it flows on, and this attempt is the last`);
  }
}
