import { tmpdir } from 'node:os';
import type { Notifier } from '../../common/notifier.ts';
import { type HeldBytes, nameOfDescriptor } from '../../system/input.ts';
import { writeAllSync } from '../../system/output.ts';
import { CHUNK_SIZE } from '../../system/pipes.ts';
import type { FilePlace } from '../../system/spool/space.ts';
import { chunksOf, Spool } from '../../system/spool/spool.ts';
import { openPrivate } from '../../system/temporary-file.ts';

/** The bytes that have been taken from a pipe, kept for later attempts. */
export class HeldInput extends Spool implements HeldBytes {
  taken = 0;
  readonly #window = Buffer.allocUnsafeSlow(CHUNK_SIZE);

  constructor(
    readonly source: number,
    maxBuffer: number,
    readonly notifier: Notifier,
  ) {
    super(maxBuffer);
  }

  override read(position: number): Buffer {
    return super.read(position, this.#window);
  }

  placeOf(position: number): FilePlace | undefined {
    return this.space.placeOf?.(position);
  }

  moveToFile(start: number): number {
    const fd = openPrivate(tmpdir());
    let position = start;
    for (const chunk of chunksOf(this, start)) {
      writeAllSync(fd, chunk, tmpdir());
      this.space.release?.((position += chunk.length));
    }
    return fd;
  }

  keep(chunk: Buffer): void {
    this.taken += chunk.length;
    if (this.refusal || this.append(chunk)) return;
    const cause = `${nameOfDescriptor(this.source)} can no longer be held, as ${this.refusal}`;
    this.notifier.note(`${cause}; it flows on, and this attempt is the last`);
  }
}
