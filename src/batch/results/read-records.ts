import { readSync } from 'node:fs';
import { BadValue } from '../../common/problems.ts';
import { escapeBytes } from '../../system/bytes.ts';
import { CHUNK_SIZE } from '../../system/pipes.ts';

/** What a later run needs of a record. */
export interface StoredRecord {
  readonly job: string;
  readonly item: unknown;
  readonly itemBase64?: string;
  readonly repeat?: number;
  readonly ok: boolean;
  readonly carriedOut?: boolean;
  readonly file?: string;
}

const NEWLINE = 0x0a;
const OUTPUT_MEMBER = /,\s*"(json|text|base64)":/g;
const STRING_OR_LONG_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?[\d.]{16,}(?:e[+-]?\d+)?/gi;
/** An item of the largest size, with every byte escaped. */
const LONGEST_HEAD = 128 << 20;
const RECORD_START = '{"job":"';

/** As JSON.parse, but a number that would be rounded becomes a string. */
export function parseExactly(json: string): unknown {
  const quoted = (token: string): string => (token.startsWith('"') ? token : `"\\u0000${token}"`);
  return JSON.parse(/[\d.]{16}/.test(json) ? json.replaceAll(STRING_OR_LONG_NUMBER, quoted) : json);
}

/** The text by which an item is known. Spaces and escapes in JSON make no difference. */
export const identityOf = (item: unknown): string => (typeof item === 'string' ? item : JSON.stringify(item));

export const identityIn = ({ item, itemBase64 }: StoredRecord): string =>
  itemBase64 === undefined ? identityOf(item) : escapeBytes(Buffer.from(itemBase64, 'base64'));

function isRecord(value: unknown): value is StoredRecord {
  if (typeof value !== 'object' || value === null || !('job' in value && 'ok' in value && 'item' in value)) {
    return false;
  }
  return typeof value.job === 'string' && typeof value.ok === 'boolean';
}

function parseRecord(text: string): StoredRecord | undefined {
  try {
    const value = parseExactly(text);
    return isRecord(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** The record that a long line starts with, without its output. */
function parseHead(text: string): StoredRecord | undefined {
  const afterItem = text.search(/"ok":\s*(true|false),\s*"outcome":/);
  for (const { index } of afterItem < 0 ? [] : text.matchAll(OUTPUT_MEMBER)) {
    const record = index > afterItem ? parseRecord(`${text.slice(0, index)}}`) : undefined;
    if (record) return record;
  }
  return undefined;
}

export interface Ending {
  /** Where the last whole line ends. */
  readonly size: number;
  /** What follows it: a record that only lacks its newline, or else the start of a torn one. */
  readonly unended: 'record' | { readonly start: string } | undefined;
}

/** Gives `take` each record of a file, in flat memory. Throws BadValue if it holds anything else. */
export function readRecords(fd: number, take: (record: StoredRecord) => void): Ending {
  const buffer = Buffer.allocUnsafe(CHUNK_SIZE);
  let [position, size, lineNumber] = [0, 0, 1];
  /** The bytes of a line that earlier reads have brought, until its head has been found. */
  let pieces: Buffer[] = [];
  let head: StoredRecord | undefined;
  const refusal = (): BadValue => new BadValue(`line ${lineNumber} is no record of --results; name another file`);
  const textSoFar = (): string => Buffer.concat(pieces).toString().trimStart();

  const endLine = (rest: Buffer): void => {
    const text = head ? '' : (pieces.length > 0 ? Buffer.concat([...pieces, rest]) : rest).toString().trim();
    const record = head ?? parseRecord(text);
    if (record) take(record);
    else if (text !== '') throw refusal();
    [pieces, head] = [[], undefined];
    lineNumber += 1;
  };

  for (let length; (length = readSync(fd, buffer, 0, CHUNK_SIZE, position)) > 0; position += length) {
    const chunk = buffer.subarray(0, length);
    let start = 0;
    for (let end; (end = chunk.indexOf(NEWLINE, start)) >= 0; start = end + 1) endLine(chunk.subarray(start, end));
    if (start > 0) size = position + start;
    if (head || start === length) continue;
    // The search is made at each doubling, so that a long item is not searched again and again.
    if (pieces.push(Buffer.from(chunk.subarray(start))) > 1 && Number.isInteger(Math.log2(pieces.length))) {
      head = parseHead(textSoFar());
      if (!head && (!/^[{\0]/.test(textSoFar()) || position - size > LONGEST_HEAD)) throw refusal();
    }
  }
  // A power cut may leave zeros in place of the last bytes.
  const start = textSoFar().replace(/\0[^]*/, '');
  const last = head ? undefined : parseRecord(textSoFar());
  if (last) take(last);
  else if (!start.startsWith(RECORD_START) && !RECORD_START.startsWith(start)) throw refusal();
  if (position === size) return { size, unended: undefined };
  return { size, unended: last ? 'record' : { start } };
}
