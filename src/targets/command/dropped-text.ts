import { isUtf8 } from 'node:buffer';
import { stripVTControlCharacters } from 'node:util';
import type { Spool } from '../../system/spool/spool.ts';

const LINES_SHOWN = 10;
const BYTES_SHOWN = 4096;

/** The last lines of what a spool holds, or undefined if that is not text. */
export function lastLinesOf(spool: Spool): string | undefined {
  const start = Math.max(0, spool.size - BYTES_SHOWN);
  const first = Buffer.from(spool.read(start));
  const tail = start + first.length < spool.size ? Buffer.concat([first, spool.read(start + first.length)]) : first;
  // The cut may fall inside a character.
  const whole = tail.subarray(tail.findIndex((byte) => byte >> 6 !== 0b10));
  if (whole.includes(0) || !isUtf8(whole)) return undefined;
  const lines = stripVTControlCharacters(`${start > 0 ? '…' : ''}${whole.toString()}`)
    .trimEnd()
    .split(/\r?\n/);
  return lines.slice(-LINES_SHOWN).join('\n') || undefined;
}
