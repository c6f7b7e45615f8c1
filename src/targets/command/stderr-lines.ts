import type { Spool } from '../../system/spool/spool.ts';

const NEWLINE = Buffer.from('\n');
/** A line is held up to this length, and then ended. */
const LONGEST_LINE = 16 << 20;

/** Passes on a command's stderr in whole lines, so that those of commands beside it cannot tear them. */
export class StderrLines {
  constructor(
    readonly held: Spool,
    readonly write: (lines: Spool) => Promise<void>,
  ) {}

  async #flush(): Promise<void> {
    await this.write(this.held);
    this.held.clear();
  }

  /** With no room left, what is held goes out unfinished. */
  async #hold(bytes: Buffer): Promise<void> {
    if (this.held.append(bytes)) return;
    await this.#flush();
    this.held.append(bytes);
  }

  async take(chunk: Buffer): Promise<boolean> {
    const end = chunk.lastIndexOf(NEWLINE) + 1;
    await this.#hold(chunk.subarray(0, end));
    if (end > 0) await this.#flush();
    await this.#hold(chunk.subarray(end));
    if (this.held.size >= LONGEST_LINE) await this.end();
    return true;
  }

  /** Ends an unfinished line, which the next command's would be joined to. */
  async end(): Promise<void> {
    if (this.held.size > 0) await this.take(NEWLINE);
  }
}
