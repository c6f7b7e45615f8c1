import { writeSync } from 'node:fs';
import type { Notifier } from '../../common/notifier.ts';
import { linux } from '../../system/linux.ts';
import { CHUNK_SIZE } from '../../system/pipes.ts';
import { Spool } from '../../system/spool/spool.ts';

/** The bytes that have been taken from a pipe, kept for later attempts. */
export class HeldInput extends Spool {
  readonly #window = Buffer.allocUnsafeSlow(CHUNK_SIZE);

  constructor(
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
    const sent = place && linux()?.sendFileNow(pipe, place.fd, place.offset, CHUNK_SIZE - (position % CHUNK_SIZE));
    return sent || writeSync(pipe, this.read(position));
  }

  whenReady(): Promise<void> | undefined {
    return this.space.whenReady?.();
  }

  keep(chunk: Buffer): void {
    if (this.refusal || this.append(chunk)) return;
    this.notifier.note(`stdin can no longer be held, as ${this.refusal}; it flows on, and this attempt is the last`);
  }
}
