import type { IncomingHttpHeaders } from 'node:http';
import { MILLISECOND, type Nanos } from '../common/duration.ts';

/** All three forms of HTTP date start with the weekday and are in GMT, though one does not say so. */
function parseHttpDate(text = ''): number {
  return /^(mon|tue|wed|thu|fri|sat|sun).*\d:\d/i.test(text) ? Date.parse(text.replace(/( GMT| UTC)?$/, ' GMT')) : NaN;
}

/** The wait that a response asks for. A date is measured by the server's own clock, where it gives that. */
export function retryAfterOf({ 'retry-after': value, date }: IncomingHttpHeaders, now: number): Nanos | undefined {
  if (value === undefined) return undefined;
  const [, seconds, decimals = ''] = /^(?=\.?\d)(\d*)(?:\.(\d*))?$/.exec(value) ?? [];
  if (seconds !== undefined) return BigInt(seconds + decimals.padEnd(9, '0').slice(0, 9));
  const milliseconds = parseHttpDate(value) - (parseHttpDate(date) || now);
  return Number.isNaN(milliseconds) ? undefined : BigInt(Math.max(milliseconds, 0)) * MILLISECOND;
}
