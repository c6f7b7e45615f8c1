// The waits that servers state in a response's headers.
import type { IncomingHttpHeaders } from 'node:http';
import { HOUR, longer, MILLISECOND, MINUTE, type Nanos, SECOND } from '../common/duration.ts';

/** All three forms of HTTP date start with the weekday and are in GMT, though one does not say so. */
function parseHttpDate(text = ''): number {
  return /^(mon|tue|wed|thu|fri|sat|sun).*\d:\d/i.test(text) ? Date.parse(text.replace(/( GMT| UTC)?$/, ' GMT')) : NaN;
}

function parseSeconds(text: string): Nanos | undefined {
  const [, seconds, decimals = ''] = /^(?=\.?\d)(\d*)(?:\.(\d*))?$/.exec(text) ?? [];
  return seconds === undefined ? undefined : BigInt(seconds + decimals.padEnd(9, '0').slice(0, 9));
}

/** A time is measured by the server's own clock, where it gives that. */
const timeUntil = (time: Nanos, { date }: IncomingHttpHeaders, now: number): Nanos =>
  longer(time - BigInt(parseHttpDate(date) || now) * MILLISECOND, 0n);

export function retryAfterOf(headers: IncomingHttpHeaders, now: number): Nanos | undefined {
  const value = headers['retry-after'];
  if (value === undefined) return undefined;
  const time = parseHttpDate(value);
  return Number.isNaN(time) ? parseSeconds(value) : timeUntil(BigInt(time) * MILLISECOND, headers, now);
}

const GO_UNITS: Readonly<Record<string, Nanos>> = { h: HOUR, m: MINUTE, s: SECOND, ms: MILLISECOND };

/** As in `6m0s` and `20ms`. Less than a millisecond is no wait. */
function parseGoDuration(text: string): Nanos | undefined {
  const parts = [...text.matchAll(/([\d.]+)(h|ms|m|s)/gy)];
  if (parts.length === 0) return undefined;
  return parts.reduce((sum, [, count = '', unit = '']) => {
    return sum + ((parseSeconds(count) ?? 0n) * (GO_UNITS[unit] ?? 0n)) / SECOND;
  }, 0n);
}

/** No quota lasts 31 years, so a larger number is a Unix time. Some servers give that in milliseconds. */
const EARLIEST_UNIX_TIME = 1_000_000_000n * SECOND;

/** The `RateLimit` of the IETF's drafts: `"day";r=0;t=60, "hour";r=5;t=9`, or the older `limit=9, remaining=0, reset=60`. */
function resetsInRateLimit(value: string): (string | undefined)[] {
  const text = value.replaceAll(/"(?:[^"\\]|\\.)*"/g, '');
  if (/(^|,)\s*remaining=0\s*(,|$)/.test(text)) return [/(?:^|,)\s*reset=(\d+)/.exec(text)?.[1]];
  return text.split(',').map((quota) => (/;\s*r=0\s*(;|$)/.test(quota) ? /;\s*t=(\d+)/.exec(quota)?.[1] : undefined));
}

/** How long it is until every quota that is used up is renewed. */
export function quotaWaitOf(headers: IncomingHttpHeaders, now: number): Nanos | undefined {
  // Most responses have none of these, and a batch asks this of every one.
  if (!Object.keys(headers).some((name) => name.includes('ratelimit'))) return undefined;
  const resetOf = (prefix: string, suffix = ''): string | undefined =>
    headers[`${prefix}-remaining${suffix}`] === '0' ? String(headers[`${prefix}-reset${suffix}`]) : undefined;
  const inSeconds = [resetOf('ratelimit'), resetOf('x-ratelimit'), ...resetsInRateLimit(String(headers.ratelimit))];
  const waits = [
    ...inSeconds.map((text = '') => {
      const reset = parseSeconds(text);
      if (!reset || reset < EARLIEST_UNIX_TIME) return reset;
      return timeUntil(reset < 1000n * EARLIEST_UNIX_TIME ? reset : reset / 1000n, headers, now);
    }),
    ...['-requests', '-tokens'].map((suffix) => parseGoDuration(resetOf('x-ratelimit', suffix) ?? '')),
  ].filter((wait) => wait !== undefined);
  return waits.length > 0 ? waits.reduce(longer) : undefined;
}

/** The wait that a failure asks for. Quotas are reported with every answer, and explain only these three. */
export function statedWaitOf(status: number | undefined, headers: IncomingHttpHeaders, now: number): Nanos | undefined {
  if (status !== 403 && status !== 429 && status !== 503) return retryAfterOf(headers, now);
  const milliseconds = parseSeconds(String(headers['retry-after-ms']));
  return milliseconds === undefined ? (retryAfterOf(headers, now) ?? quotaWaitOf(headers, now)) : milliseconds / 1000n;
}
