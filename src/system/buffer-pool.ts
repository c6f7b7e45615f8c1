/** Buffers of one size. One that is given back serves the next taker, so many attempts make no garbage. */
export class BufferPool {
  taken = 0;
  readonly #spare: Buffer[] = [];

  constructor(readonly size: number) {}

  take(): Buffer {
    this.taken += 1;
    return this.#spare.pop() ?? Buffer.allocUnsafeSlow(this.size);
  }

  giveBack(buffer: Buffer): void {
    this.taken -= 1;
    this.#spare.push(buffer);
  }
}
