// Arguments and variables are bytes, which need not be UTF-8. Here they are strings in which each byte that is not
// text has become a lone surrogate, U+DC80 to U+DCFF, as in Python.
import { isUtf8 } from 'node:buffer';

const ESCAPED_BYTES = /([\udc80-\udcff]+)/u;

export const hasRawBytes = (text: string): boolean => ESCAPED_BYTES.test(text);

export function escapeBytes(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  return bytes
    .toString('latin1')
    .replaceAll(/[\x80-\xff]/g, (byte) => String.fromCharCode(0xdc00 + byte.charCodeAt(0)));
}

/** Reads strings that each end in NUL, as /proc lists arguments and variables. */
export function fromNulTerminated(bytes: Buffer): string[] {
  if (isUtf8(bytes)) return bytes.toString().split('\0').slice(0, -1);
  const strings = bytes.toString('latin1').split('\0').slice(0, -1);
  return strings.map((text) => escapeBytes(Buffer.from(text, 'latin1')));
}

export function toBytes(text: string): Buffer {
  if (!hasRawBytes(text)) return Buffer.from(text);
  // Latin-1 keeps the low byte of each character.
  return Buffer.concat(
    text.split(ESCAPED_BYTES).map((part, index) => Buffer.from(part, index % 2 ? 'latin1' : 'utf8')),
  );
}

/** A path as `node:fs` needs it. */
export const systemPath = (path: string): string | Buffer => (hasRawBytes(path) ? toBytes(path) : path);

export function percentEncode(bytes: Buffer, unsafe: RegExp): string {
  const escape = (byte: string): string => `%${byte.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`;
  return bytes.toString('latin1').replaceAll(unsafe, escape);
}
