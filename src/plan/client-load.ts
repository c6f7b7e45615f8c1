// What a service receives when many clients fail at the same moment, and keep failing.
import { DAY, HOUR, MILLISECOND, MINUTE, type Nanos, SECOND } from '../common/duration.ts';
import type { Policy } from '../policy/policy.ts';
import { Timeline } from '../policy/timeline.ts';
import { type Sample, sampleClients } from './samples.ts';

export interface Curve {
  /** How many start in each slice of time. */
  readonly retries: readonly number[];
  readonly peak: number;
}

export interface Load extends Curve {
  readonly clients: number;
  readonly slice: Nanos;
  /** Set if clients make more retries than this, which is as far as they were followed. */
  readonly firstRetries: number | undefined;
  /** Over the same slices. Set if the policy has no jitter. */
  readonly withFullJitter: Curve | undefined;
}

const FEWEST_SLICES = 50;
const times = (unit: Nanos, counts: readonly number[]): Nanos[] => counts.map((count) => BigInt(count) * unit);
/** None is more than 2.5 times the one before, which keeps the slices under 200. */
const ROUND_SLICES = [
  ...times(MILLISECOND / 10n, [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000]),
  ...[SECOND, MINUTE].flatMap((unit) => times(unit, [1, 2, 5, 10, 15, 30])),
  ...times(HOUR, [1, 2, 3, 6, 12]),
];

function sliceFor(horizon: number): Nanos {
  const widest = BigInt(Math.floor(horizon / (FEWEST_SLICES - 1)));
  if (widest >= DAY) return (widest / DAY) * DAY;
  return ROUND_SLICES.findLast((slice) => slice <= widest) ?? MILLISECOND / 10n;
}

function curveOf(samples: readonly Sample[], clients: number, slice: number, count: number): Curve {
  // A drawn retry counts across its whole range, which takes most of the sample's noise away. So that a wide range costs
  // no more than a narrow one, this holds how each slice differs from the one before.
  const changes = new Float64Array(count + 1);
  const change = (position: number, amount: number): void => {
    const index = Math.min(Math.floor(position), count);
    changes[index] = (changes[index] ?? 0) + amount * (index + 1 - position);
    changes[index + 1] = (changes[index + 1] ?? 0) + amount * (position - index);
  };
  for (const { earliest, latest } of samples.flatMap(({ retries }) => retries)) {
    const first = Math.floor(earliest / slice);
    const isInOne = latest / slice <= first + 1;
    const from = isInOne ? first : earliest / slice;
    const to = isInOne ? first + 1 : latest / slice;
    change(from, 1 / (to - from));
    change(to, -1 / (to - from));
  }
  // Rounding the running total keeps the sum right.
  let [share, total] = [0, 0];
  const retries = Array.from(changes.subarray(0, count), (difference) => {
    const before = Math.round(total);
    share += difference;
    total += (share * clients) / samples.length;
    return Math.max(0, Math.round(total) - before);
  });
  return { retries, peak: Math.max(...retries) };
}

/** Each client is followed for `limit` retries at most. */
export function loadOf(policy: Policy, attemptDuration: Nanos | undefined, clients: number, limit: number): Load {
  const sample = (of: Policy): Sample[] => sampleClients(new Timeline(of, { attemptDuration }), limit);
  const samples = sample(policy);
  const horizon = Math.max(...samples.map(({ retries }) => retries.at(-1)?.latest ?? 0));
  const slice = sliceFor(horizon);
  const count = Math.max(FEWEST_SLICES, Math.floor(horizon / Number(slice)) + 1);
  const curve = (of: readonly Sample[]): Curve => curveOf(of, clients, Number(slice), count);
  return {
    ...curve(samples),
    clients,
    slice,
    firstRetries: samples.some(({ end }) => end === undefined) ? limit : undefined,
    withFullJitter: policy.jitter === 'none' ? curve(sample({ ...policy, jitter: 'full' })) : undefined,
  };
}
