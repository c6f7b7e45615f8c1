import type { Nanos } from '../common/duration.ts';
import { BadValue } from '../common/problems.ts';
import { suggestName } from '../common/suggest.ts';

export const JITTERS = ['none', 'full', 'equal'] as const;
export type Jitter = (typeof JITTERS)[number] | `${number}%`;

/** One end of the range that jitter gives. */
export type Bound = 'shortest' | 'longest';
/** How far each end is from the wait, in percent of it. */
export type Spread = Readonly<Record<Bound, bigint>>;

/** Picks retry number `retry`'s wait from a range, both ends included. */
export type Draw = (retry: bigint, shortest: Nanos, longest: Nanos) => Nanos;

export const drawShortest: Draw = (_retry, shortest) => shortest;
export const drawLongest: Draw = (_retry, _shortest, longest) => longest;

export function parseJitter(text: string): Jitter {
  const named = JITTERS.find((name) => name === text);
  if (named) return named;
  if (!/^[\d.]/.test(text)) throw new BadValue(`unknown; ${suggestName(text, [...JITTERS, 'a share such as 20%'])}`);
  const percent = /^\d+%$/.test(text) ? Number.parseInt(text, 10) : 0;
  if (percent < 1 || percent > 100) throw new BadValue('use a whole share from 1% to 100%, such as 20%');
  return `${percent}%`;
}

export function spreadOf(jitter: Jitter): Spread {
  if (jitter === 'none') return { shortest: 0n, longest: 0n };
  if (jitter === 'full') return { shortest: 100n, longest: 0n };
  if (jitter === 'equal') return { shortest: 50n, longest: 0n };
  const percent = BigInt(jitter.slice(0, -1));
  return { shortest: percent, longest: percent };
}

/** SplitMix64's output function. */
function scramble(state: bigint): bigint {
  let bits = BigInt.asUintN(64, state);
  bits = BigInt.asUintN(64, (bits ^ (bits >> 30n)) * 0xbf58476d1ce4e5b9n);
  bits = BigInt.asUintN(64, (bits ^ (bits >> 27n)) * 0x94d049bb133111ebn);
  return bits ^ (bits >> 31n);
}

export const randomSeed = (): number => Math.floor(Math.random() * Number.MAX_SAFE_INTEGER);

/** A draw that depends only on the seed and the retry's number, so that a plan and a run agree. */
export function seededDraw(seed: number): Draw {
  let origin: bigint | undefined;
  return (retry, shortest, longest) => {
    origin ??= scramble(BigInt(seed));
    return shortest + ((scramble(origin + retry * 0x9e3779b97f4a7c15n) * (longest - shortest + 1n)) >> 64n);
  };
}
