import { UsageError } from '../common/problems.ts';
import { formatSize } from '../common/sizes.ts';
import { escapeBytes, toBytes } from '../system/bytes.ts';
import { LARGEST_FILE } from '../system/files.ts';
import { chunksOf, Spool } from '../system/spool/spool.ts';

export type Separator = '\n' | '\0';

export interface Item {
  /** Its bytes that are not UTF-8 are escaped. */
  readonly text: string;
  /** In the input, from 1. */
  readonly line: number;
  /** All the bytes of an item that is too large to be used. `text` is then only its start. */
  readonly overflow?: Spool;
}

export const TOO_LARGE = `longer than ${formatSize(LARGEST_FILE)}, the most that an item may be`;
/** Files that have been joined have a byte order mark at the start of any line. */
const AROUND_A_LINE = /^\ufeff|\r$/g;
const START_SHOWN = 60;

/** An item as it must be written to be read again. */
export function* bytesToList({ text, overflow }: Item, separator: Separator): Generator<Buffer> {
  if (!overflow) return yield toBytes(text + (separator === '\n' && text.endsWith('\r') ? '\r\n' : separator));
  yield* chunksOf(overflow, 0);
  yield Buffer.from(separator);
}

const decode = (bytes: string): string =>
  /[\x80-\xff]/.test(bytes) ? escapeBytes(Buffer.from(bytes, 'latin1')) : bytes;

/** Cuts bytes into items. Until an item is given out, it is held as Latin-1, with a character for each byte. */
export class ItemSplitter {
  /** How many bytes have been given out. */
  position = 0;
  #line = 0;
  /** The next is last. */
  #whole: (string | Spool)[] = [];
  #unfinished: string | Spool = '';

  constructor(
    readonly separator: Separator,
    readonly maxBuffer: number,
  ) {}

  /** Whether an item has begun, and its end has not come. */
  get isInMidItem(): boolean {
    return this.#unfinished !== '';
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
  }

  /** The next item that has come whole. */
  take(): Item | undefined {
    for (let bytes = this.#whole.pop(); bytes !== undefined; bytes = this.#whole.pop()) {
      this.position += (typeof bytes === 'string' ? bytes.length : bytes.size) + 1;
      const line = (this.#line += 1);
      if (typeof bytes !== 'string') {
        return { text: `${bytes.read(0).toString('utf8', 0, START_SHOWN)}…`, line, overflow: bytes };
      }
      const text = this.separator === '\n' ? decode(bytes).replace(AROUND_A_LINE, '') : decode(bytes);
      if (text !== '') return { text, line };
    }
    return undefined;
  }
}
