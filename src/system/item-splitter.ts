import { UsageError } from '../common/problems.ts';
import { formatSize } from '../common/sizes.ts';
import { escapeBytes, toBytes } from './bytes.ts';
import { LARGEST_FILE } from './files.ts';

export type Separator = '\n' | '\0';

/** Files that have been joined have a byte order mark at the start of any line. */
const AROUND_A_LINE = /^\ufeff|\r$/g;

/** An item as it must be written to be read again. */
export const itemLine = (item: string, separator: Separator): Buffer =>
  toBytes(item + (separator === '\n' && item.endsWith('\r') ? '\r\n' : separator));

const decode = (bytes: string): string =>
  /[\x80-\xff]/.test(bytes) ? escapeBytes(Buffer.from(bytes, 'latin1')) : bytes;

/** Cuts bytes into items. Until an item is given out, it is held as Latin-1, with a character for each byte. */
export class ItemSplitter {
  /** How many bytes have been given out. */
  position = 0;
  /** The next is last. */
  #whole: string[] = [];
  #unfinished = '';

  constructor(readonly separator: Separator) {}

  /** The start of an item whose end has not come. */
  get unfinished(): string {
    return decode(this.#unfinished);
  }

  get isEmpty(): boolean {
    return this.#whole.length === 0 && this.#unfinished === '';
  }

  /** Refuses input that would silently be cut in the wrong places. */
  #checkStart(text: string, isEnd: boolean): void {
    if (this.#unfinished === '' && /^(\xff\xfe|\xfe\xff)/.test(text)) {
      throw new UsageError(['stdin is UTF-16; convert it with iconv -f UTF-16 -t UTF-8']);
    }
    if (isEnd && this.separator === '\n' && this.#unfinished.slice(0, -1).includes('\r')) {
      throw new UsageError([String.raw`the lines of stdin end in CR alone; convert it with tr '\r' '\n'`]);
    }
  }

  /** Takes more bytes, once `take` has nothing left. No bytes are the end of the input. */
  add(bytes: Buffer): void {
    const text = bytes.toString('latin1') || this.separator;
    if (this.position === 0) this.#checkStart(text, bytes.length === 0);
    const [first = '', ...others] = text.split(this.separator);
    if (this.#unfinished.length + first.length > LARGEST_FILE) {
      const wayOut = this.separator === '\n' ? 'if NUL ends the items, add -0' : 'if they are lines, drop -0';
      throw new UsageError([`an item is longer than ${formatSize(LARGEST_FILE)}, the most that is read; ${wayOut}`]);
    }
    this.#whole = [this.#unfinished + first, ...others];
    this.#unfinished = this.#whole.pop() ?? '';
    this.#whole.reverse();
  }

  /** The next item that has come whole. Its bytes that are not UTF-8 are escaped. */
  take(): string | undefined {
    for (let bytes = this.#whole.pop(); bytes !== undefined; bytes = this.#whole.pop()) {
      this.position += bytes.length + 1;
      const item = this.separator === '\n' ? decode(bytes).replace(AROUND_A_LINE, '') : decode(bytes);
      if (item !== '') return item;
    }
    return undefined;
  }
}
