import { systemClock } from '../common/clock.ts';
import { formatRounded, type Nanos, roundUpToSeconds, SECOND } from '../common/duration.ts';
import { groupDigits } from '../common/words.ts';
import { isInteractive } from '../report/terminal.ts';
import { isTerminal } from '../system/is-terminal.ts';
import { STDERR, STDIN } from '../system/output.ts';
import type { ItemAccounts } from './item-accounts.ts';
import type { ItemLoop } from './item-loop.ts';
import type { SharedOutput } from './shared-output.ts';
import { counts } from './tally.ts';
import type { Delay } from './turns/origin.ts';

const INTERVAL_MS = 200;
/** The pace is that of the last five seconds. */
const SAMPLES = 25;

export interface Progress {
  readonly done: number;
  readonly failed: number;
  readonly running: number;
  readonly waiting: number;
  /** How many items there are in all, going by the share of the input that has been read. */
  readonly total: number | undefined;
  readonly perSecond: number;
  readonly delay: Delay | undefined;
}

const roughly = (time: Nanos): string => formatRounded(roundUpToSeconds(time));

function describePace({ done, failed, total, perSecond, delay }: Progress): string[] {
  if (delay?.kind === 'paused') return [`paused for ${roughly(delay.left)}, as the server asks`];
  if (delay?.kind === 'down') return [`server down: probing for ${roughly(delay.left)} more`];
  if (perSecond === 0) return [];
  const pace = perSecond < 10 ? String(Number(perSecond.toPrecision(2))) : groupDigits(Math.round(perSecond));
  const secondsLeft = total === undefined ? 0 : Math.ceil((total - done - failed) / perSecond);
  return [
    delay ? `slowed to ${pace}/s by the server` : `${pace}/s`,
    ...(secondsLeft > 0 ? [`${roughly(BigInt(secondsLeft) * SECOND)} left`] : []),
  ];
}

/** What matters most comes first, since a narrow terminal cuts the end off. */
export function progressLine(progress: Progress): string {
  const { done, failed, running, waiting, total } = progress;
  const share = total ? `${Math.floor((100 * (done + failed)) / total)}%: ` : '';
  const ended = counts([
    [done, 'done'],
    [failed, 'failed'],
  ]);
  const open = counts([
    [running, 'running'],
    [waiting, 'waiting'],
  ]);
  return (
    share +
    [ended, describePace(progress), open]
      .filter((parts) => parts.length > 0)
      .map((parts) => parts.join(', '))
      .join('; ')
  );
}

/** Whether a line of progress is kept: on a terminal, unless items are being typed there. */
export const hasProgressLine = (): boolean => isInteractive(STDERR) && !isTerminal(STDIN);

/** Returns a function that stops it. */
export function showProgress(output: SharedOutput, { tally, input }: ItemAccounts, loop: ItemLoop): () => void {
  const samples = [{ time: systemClock.now(), ended: 0 }];
  const timer = setInterval(() => {
    const { taken, succeeded, failed, unfinished, doneBefore } = tally;
    const { running, delay } = loop.queue;
    const latest = { time: systemClock.now(), ended: succeeded + loop.awaitingDelivery + failed };
    if (samples.push(latest) > SAMPLES) samples.shift();
    const [first = latest] = samples;
    const perSecond = ((latest.ended - first.ended) * Number(SECOND)) / Number(latest.time - first.time);
    const done = succeeded + loop.awaitingDelivery + doneBefore;
    const waiting = taken - done - failed - unfinished - running;
    const total = input.shareTaken ? taken / input.shareTaken : undefined;
    // A batch that is over at once needs no line.
    if (samples.length <= 3) return;
    output.showProgress(progressLine({ done, failed, running, waiting, total, perSecond, delay }));
  }, INTERVAL_MS);
  return () => clearInterval(timer);
}
