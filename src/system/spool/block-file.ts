import { close, write } from 'node:fs';
import { tmpdir } from 'node:os';
import { CHUNK_SIZE } from '../pipes.ts';
import { openPrivate } from '../temporary-file.ts';

/** A private temporary file of blocks. It is closed, which frees its space, once nothing uses it. */
export class BlockFile {
  readonly fd = openPrivate(tmpdir());
  blockCount = 0;
  isBeingWritten = false;
  #users = 0;

  get isOpen(): boolean {
    return this.#users > 0;
  }

  /** Returns the block's offset. It uses the file until `letGo`. */
  addBlock(): number {
    this.#users += 1;
    return this.blockCount++ * CHUNK_SIZE;
  }

  letGo(): void {
    this.#users -= 1;
    if (this.#users === 0) close(this.fd, () => {});
  }

  /** Writes on another thread. Resolves to whether all of it went in. */
  writeInBackground(offset: number, bytes: Buffer): Promise<boolean> {
    this.isBeingWritten = true;
    this.#users += 1;
    return new Promise((resolve) => {
      write(this.fd, bytes, 0, bytes.length, offset, (error, written) => {
        this.isBeingWritten = false;
        this.letGo();
        resolve(!error && written === bytes.length);
      });
    });
  }
}
