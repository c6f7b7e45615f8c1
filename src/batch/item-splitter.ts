import { UsageError } from '../common/problems.ts';
import { formatSize } from '../common/sizes.ts';
import { escapeBytes } from '../system/bytes.ts';
import { LARGEST_FILE } from '../system/files.ts';
import { Spool } from '../system/spool/spool.ts';
import type { Item, ItemFormat } from './item.ts';

export type Separator = '\n' | '\0';

const TOO_LARGE = `longer than ${formatSize(LARGEST_FILE)}, the most that an item may be`;
/** Files that have been joined have a byte order mark at the start of any line. */
const AROUND_A_LINE = /^\ufeff|\r$/g;
const START_SHOWN = 60;

export const PLAIN_LINES: ItemFormat = { add: (text, line) => (text === '' ? undefined : { text, line }) };

const decode = (bytes: string): string =>
  /[\x80-\xff]/.test(bytes) ? escapeBytes(Buffer.from(bytes, 'latin1')) : bytes;

/** Cuts bytes into items. Until an item is given out, it is held as Latin-1, with a character for each byte. */
export class ItemSplitter {
  /** How many bytes have been given out. */
  position = 0;
  #line = 0;
  #hasEnded = false;
  /** The next is last. */
  #whole: (string | Spool)[] = [];
  #unfinished: string | Spool = '';

  constructor(
    readonly separator: Separator,
    readonly maxBuffer: number,
    readonly format: ItemFormat,
  ) {}

  /** Whether an item has begun, and its end has not come. */
  get isInMidItem(): boolean {
    return this.#unfinished !== '' || this.format.isInMidItem === true;
  }

  get isEmpty(): boolean {
    return this.#whole.length === 0 && !this.isInMidItem;
  }

  #extend(bytes: string): void {
    const start = this.#unfinished;
    if (typeof start === 'string' && start.length + bytes.length <= LARGEST_FILE) {
      this.#unfinished = start + bytes;
      return;
    }
    const [spool, added] = typeof start === 'string' ? [new Spool(this.maxBuffer), start + bytes] : [start, bytes];
    this.#unfinished = spool;
    if (added.includes('\0')) throw new UsageError([`an item is ${TOO_LARGE}; if NUL ends the items, add -0`]);
    if (spool.append(Buffer.from(added, 'latin1'))) return;
    throw new UsageError([`an item is ${TOO_LARGE}, and cannot be passed over, as ${spool.refusal}; split it up`]);
  }

  /** Takes more bytes, once `take` has nothing left. */
  add(bytes: Buffer): void {
    const text = bytes.toString('latin1');
    if (this.position === 0 && !this.isInMidItem && /^(\xff\xfe|\xfe\xff)/.test(text)) {
      throw new UsageError(['stdin is UTF-16; convert it with iconv -f UTF-16 -t UTF-8']);
    }
    const [first = '', ...others] = text.split(this.separator);
    this.#extend(first);
    this.#whole = [this.#unfinished, ...others];
    this.#unfinished = this.#whole.pop() ?? '';
    this.#whole.reverse();
  }

  /** The input has ended, and so has its last item. */
  end(): void {
    const last = this.#unfinished;
    const isOnlyLine = this.position === 0 && this.#whole.length === 0 && this.separator === '\n';
    if (isOnlyLine && typeof last === 'string' && last.slice(0, -1).includes('\r')) {
      throw new UsageError([String.raw`the lines of stdin end in CR alone; convert it with tr '\r' '\n'`]);
    }
    if (last !== '') this.#whole.unshift(last);
    this.#unfinished = '';
    this.#hasEnded = true;
  }

  /** The next item that has come whole. */
  take(): Item | undefined {
    for (let bytes = this.#whole.pop(); bytes !== undefined; bytes = this.#whole.pop()) {
      this.position += (typeof bytes === 'string' ? bytes.length : bytes.size) + 1;
      const line = (this.#line += 1);
      if (typeof bytes !== 'string') {
        const text = `${bytes.read(0).toString('utf8', 0, START_SHOWN)}…`;
        return { text, line, source: bytes, problem: `it is ${TOO_LARGE}; split it up` };
      }
      const item = this.format.add(
        this.separator === '\n' ? decode(bytes).replace(AROUND_A_LINE, '') : decode(bytes),
        line,
      );
      if (item) return item;
    }
    return this.#hasEnded ? this.format.end?.() : undefined;
  }
}
