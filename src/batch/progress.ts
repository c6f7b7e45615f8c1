import { systemClock } from '../common/clock.ts';
import { SECOND } from '../common/duration.ts';
import { isInteractive } from '../report/terminal.ts';
import { isTerminal } from '../system/is-terminal.ts';
import { STDERR, STDIN } from '../system/output.ts';
import type { ItemAccounts } from './item-accounts.ts';
import type { ItemLoop } from './item-loop.ts';
import type { SharedOutput } from './shared-output.ts';
import { progressLine } from './tally.ts';

const INTERVAL_MS = 200;

/** Keeps a line of progress on a terminal, unless items are being typed there. Returns a function that stops it. */
export function showProgress(output: SharedOutput, accounts: ItemAccounts, loop: ItemLoop): (() => void) | undefined {
  const { tally, input } = accounts;
  if (!isInteractive(STDERR) || isTerminal(STDIN)) return undefined;
  const start = systemClock.now();
  const timer = setInterval(() => {
    const elapsed = systemClock.now() - start;
    if (elapsed >= SECOND / 2n) output.showProgress(progressLine(tally, loop, elapsed, input.shareTaken));
  }, INTERVAL_MS);
  return () => clearInterval(timer);
}
