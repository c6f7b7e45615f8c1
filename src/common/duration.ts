import ms, { type StringValue } from 'ms';
import { BadValue } from './problems.ts';

export type Nanos = bigint;

export const MILLISECOND: Nanos = 1_000_000n;
export const SECOND: Nanos = 1000n * MILLISECOND;
export const MINUTE: Nanos = 60n * SECOND;
export const HOUR: Nanos = 60n * MINUTE;
export const DAY: Nanos = 24n * HOUR;

/** The most that a protobuf Duration holds. */
const LONGEST: Nanos = 315_576_000_000n * SECOND;
const LONGEST_SPELLING = 100;
const NOT_A_DURATION = 'not a duration; use one such as 500ms, 30s, 1m30s or 2h';
const NO_FIXED_LENGTH = 'months and years have no fixed length; use days, such as 30d';
const SUBMILLISECOND_UNITS = new Map([
  ['ns', 1n],
  ['us', 1000n],
]);

function unitLength(unit: string): Nanos {
  if (/^(y|yrs?|years?|mos?|months?)$/.test(unit)) throw new BadValue(NO_FIXED_LENGTH);
  const small = SUBMILLISECOND_UNITS.get(unit);
  if (small) return small;
  // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- ms() answers undefined to a word it does not know
  const milliseconds = ms(`1${unit}` as StringValue) as number | undefined;
  if (!milliseconds) throw new BadValue(NOT_A_DURATION);
  return BigInt(milliseconds) * MILLISECOND;
}

function scale(amount: string, unit: Nanos): Nanos {
  if (/,\d{3}$/.test(amount)) throw new BadValue('the comma could mark thousands or decimals; drop it, or use a point');
  const [whole = '', fraction = ''] = amount.split(/[.,]/);
  const scaled = BigInt(whole + fraction) * unit;
  const divisor = 10n ** BigInt(fraction.length);
  if (scaled % divisor !== 0n) throw new BadValue('finer than a nanosecond; use nine decimals of a second at most');
  return scaled / divisor;
}

function sumParts(spelling: string): Nanos {
  const part = /(t?)(\d+[.,]?\d*|[.,]\d+)\s*([a-z]+?)(?=t[\d.,]|[^a-z]|$)\s*/y;
  // After ISO 8601's leading P, M means months until the time part has begun.
  let inDatePart = spelling.startsWith('p');
  let total = 0n;
  part.lastIndex = inDatePart ? 1 : 0;
  do {
    const [, timeMark, amount, unit] = part.exec(spelling) ?? [];
    if (!amount || !unit) throw new BadValue(NOT_A_DURATION);
    if (timeMark || unit === 'h' || unit === 's') inDatePart = false;
    if (inDatePart && unit === 'm') throw new BadValue(NO_FIXED_LENGTH);
    total += scale(amount, unitLength(unit));
  } while (part.lastIndex < spelling.length);
  return total;
}

/** Takes gcloud's spellings, unit words, and a bare number as seconds. */
export function parseDuration(text: string): Nanos {
  const spelling = text.trim().toLowerCase().replace(/^\+/, '');
  if (spelling.startsWith('-')) throw new BadValue('cannot be negative; use 0s or more');
  if (spelling.length > LONGEST_SPELLING) throw new BadValue(NOT_A_DURATION);
  const total = sumParts(/^[\d.,]+$/.test(spelling) ? `${spelling}s` : spelling);
  if (total > LONGEST) throw new BadValue(`too long; the most is ${formatSeconds(LONGEST)}s`);
  return total;
}

export function parsePositiveDuration(text: string): Nanos {
  const duration = parseDuration(text);
  if (duration === 0n) throw new BadValue('must be above zero; leave it out, or give a longer time');
  return duration;
}

function decimal(value: Nanos, places: number): string {
  const digits = value.toString().padStart(places + 1, '0');
  const point = digits.length - places;
  let end = digits.length;
  while (end > point && digits[end - 1] === '0') end -= 1;
  return end === point ? digits.slice(0, point) : `${digits.slice(0, point)}.${digits.slice(point, end)}`;
}

/** Exact, for machines: `0.100000001`. */
export function formatSeconds(duration: Nanos): string {
  return decimal(duration, 9);
}

/** Exact, for people: `5m 10s`. */
export function formatDuration(duration: Nanos): string {
  if (duration === 0n) return '0s';
  if (duration < 1000n) return `${duration}ns`;
  if (duration < MILLISECOND) return `${decimal(duration, 3)}us`;
  if (duration < SECOND) return `${decimal(duration, 6)}ms`;
  const parts = [
    `${duration / DAY}d`,
    `${(duration % DAY) / HOUR}h`,
    `${(duration % HOUR) / MINUTE}m`,
    `${formatSeconds(duration % MINUTE)}s`,
  ];
  return parts.filter((part) => !/^0[dhms]$/.test(part)).join(' ');
}

/** For measured or random times, whose last digits say nothing. */
export function formatRounded(duration: Nanos): string {
  if (duration < MILLISECOND) return formatDuration((duration / 1000n) * 1000n);
  const unit = duration < MINUTE ? MILLISECOND : SECOND;
  return formatDuration(((duration + unit / 2n) / unit) * unit);
}

/** Rounds up, so that a timer set from it is never early. */
export function toMilliseconds(duration: Nanos): number {
  return Number((duration + MILLISECOND - 1n) / MILLISECOND);
}

export const roundUpToSeconds = (duration: Nanos): Nanos => ((duration + SECOND - 1n) / SECOND) * SECOND;

export const longer = (a: Nanos, b: Nanos): Nanos => (a > b ? a : b);
export const shorter = (a: Nanos, b: Nanos): Nanos => (a < b ? a : b);
