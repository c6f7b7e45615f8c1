import { formatRounded, type Nanos, SECOND } from '../common/duration.ts';
import { quote } from '../common/problems.ts';
import { countOf, groupDigits, listWords } from '../common/words.ts';
import type { ItemLoop } from './item-loop.ts';

export interface Tally {
  taken: number;
  succeeded: number;
  failed: number;
  /** They were cut short, or never tried, because the whole run ended. */
  unfinished: number;
  /** Those of the last two kinds that a server has carried out, and that are not to be sent again. */
  carriedOut: number;
}

const counts = (parts: readonly (readonly [number, string])[]): string[] =>
  parts.filter(([count], index) => index === 0 || count > 0).map(([count, what]) => `${groupDigits(count)} ${what}`);

/** `shareTaken` is how much of the input has been taken, from 0 to 1, if its size is known. */
export function progressLine(
  tally: Tally,
  { running, awaitingDelivery }: Pick<ItemLoop, 'running' | 'awaitingDelivery'>,
  elapsed: Nanos,
  shareTaken: number | undefined,
): string {
  const { taken, succeeded, failed, unfinished } = tally;
  const ended = succeeded + awaitingDelivery + failed + unfinished;
  const parts = counts([
    [succeeded + awaitingDelivery, 'done'],
    [failed, 'failed'],
    [running, 'running'],
    [taken - ended - running, 'waiting'],
  ]);
  const share = shareTaken === undefined || taken === 0 ? '' : `${Math.floor((100 * shareTaken * ended) / taken)}%: `;
  return `${share}${parts.join(', ')}, in ${formatRounded((elapsed / SECOND) * SECOND)}`;
}

export interface Ending {
  /** Something ended the whole run. */
  readonly wasStopped: boolean;
  readonly isInputLeft: boolean;
  /** The path of the `--failed-items` file. */
  readonly listedIn: string | undefined;
}

export function summaryOf({ taken, succeeded, failed, unfinished, carriedOut }: Tally, ending: Ending): string {
  const { wasStopped, isInputLeft, listedIn } = ending;
  const listed = failed + unfinished - carriedOut;
  const parts = counts([
    [succeeded, 'succeeded'],
    [failed, 'failed'],
    [unfinished, 'did not finish'],
  ]);
  const where = listedIn === undefined ? '--failed-items FILE would list' : `${quote(listedIn)} lists`;
  const counted = listedIn === undefined ? 'what is left' : countOf(listed, 'item');
  const pronoun = failed === 1 ? 'it' : 'them';
  return [
    wasStopped
      ? `stopped early: ${listWords(parts, 'and')}`
      : `${groupDigits(failed)} of ${countOf(taken, 'item')} failed`,
    carriedOut > 0 && `the server carried out ${groupDigits(carriedOut)} of those, which must not be sent again`,
    listed > 0 && `${where} ${wasStopped || carriedOut > 0 ? counted : pronoun}`,
    wasStopped && isInputLeft && 'the rest of the input was not taken',
  ]
    .filter(Boolean)
    .join('; ');
}
