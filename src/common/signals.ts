import { constants } from 'node:os';

export const SIGNALS = constants.signals;

/** The status that a shell gives to death by a signal. */
export const statusOfSignal = (signal: number): number => 128 + signal;

/** A signal's bit in a set, as the kernel lays sets out. */
export const signalBit = (signal: number): bigint => 1n << BigInt(signal - 1);

export function signalsIn(set: bigint): number[] {
  const signals: number[] = [];
  for (let signal = 1; signalBit(signal) <= set; signal += 1) if (set & signalBit(signal)) signals.push(signal);
  return signals;
}
