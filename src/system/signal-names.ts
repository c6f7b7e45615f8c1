import { BadValue } from '../common/problems.ts';
import { SIGNALS } from '../common/signals.ts';
import { usesMusl } from './musl.ts';

/** Linux's real-time signals, for which Node has no names. The C library keeps the first few to itself. */
export const firstRealTimeSignal = (): number => (usesMusl() ? 35 : 34);
export const LAST_SIGNAL = 64;

export function signalName(signal: number): string {
  const name = Object.entries(SIGNALS).find(([, number]) => number === signal)?.[0];
  const offset = signal - firstRealTimeSignal();
  return name ?? (offset < 0 ? `SIG${signal}` : `SIGRTMIN+${offset}`);
}

/** The number of `SIGTERM` or `SIGRTMIN+3`. */
export function signalNumber(name: string): number | undefined {
  const [realTime, offset = 0] = /^SIGRTMIN(?:\+(\d|[12]\d|30))?$/.exec(name) ?? [];
  return realTime ? firstRealTimeSignal() + Number(offset) : new Map(Object.entries(SIGNALS)).get(name);
}

/** As `kill` takes it: `TERM`, `sigterm` or `15`. */
export function parseSignal(text: string): number {
  const signal = /^\d+$/.test(text) ? Number(text) : signalNumber(text.toUpperCase().replace(/^(SIG)?/, 'SIG'));
  if (signal && signal <= LAST_SIGNAL) return signal;
  throw new BadValue('not a signal; use a name such as TERM, INT or USR1, or a number from kill -l');
}
