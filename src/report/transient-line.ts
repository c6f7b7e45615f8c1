import { STDERR } from '../system/output.ts';
import { columnsOf, paintFor, widthOf } from './terminal.ts';

/** A line at the bottom of a terminal, which the next one replaces. */
export class TransientLine {
  #width = 0;

  constructor(readonly write: (text: string) => void) {}

  show(text: string): void {
    const line = text.padEnd(this.#width).slice(0, widthOf(STDERR) - 1);
    this.write(`\r${paintFor(STDERR)('dim', line)}`);
    this.#width = line.length;
  }

  erase(): void {
    // A few more spaces cover the ^C that the terminal may have added.
    if (this.#width > 0) this.write(`\r${' '.repeat(Math.min(this.#width + 2, columnsOf(STDERR)))}\r`);
    this.#width = 0;
  }
}
