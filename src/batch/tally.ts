import { quote } from '../common/problems.ts';
import { countOf, groupDigits, listWords } from '../common/words.ts';

export interface Tally {
  taken: number;
  succeeded: number;
  failed: number;
  /** They were cut short, or never tried, because the whole run ended. */
  unfinished: number;
  /** Those of the last two kinds that a server has carried out, and that are not to be sent again. */
  carriedOut: number;
  /** They had an `ok` record, and are not among those that succeeded. */
  doneBefore: number;
  /** How many have failed for each cause. */
  readonly causes: Map<string, number>;
}

export const counts = (parts: readonly (readonly [number, string])[]): string[] =>
  parts.filter(([count], index) => index === 0 || count > 0).map(([count, what]) => `${groupDigits(count)} ${what}`);

export interface Ending {
  /** Something ended the whole run. */
  readonly wasStopped: boolean;
  readonly isInputLeft: boolean;
  /** The paths of the `--failed-items` and `--results` files. */
  readonly listedIn: string | undefined;
  readonly recordedIn: string | undefined;
}

function whatIsLeft(
  { failed, unfinished, carriedOut }: Tally,
  { wasStopped, listedIn, recordedIn }: Ending,
): string | false {
  const left = failed + unfinished - carriedOut;
  const isAllFailures = !wasStopped && carriedOut === 0;
  const pronoun = left === 1 ? 'it' : 'them';
  if (recordedIn !== undefined) return (left > 0 || wasStopped) && 'run the same again to do what is left';
  if (left === 0) return false;
  if (listedIn === undefined) return `--failed-items FILE would list ${isAllFailures ? pronoun : 'what is left'}`;
  return `${quote(listedIn)} lists ${isAllFailures ? pronoun : countOf(left, 'item')}`;
}

const MOST_CAUSES = 5;

function describeCauses({ causes }: Tally): string {
  const sorted = [...causes].toSorted(([, a], [, b]) => b - a);
  const others = sorted.slice(MOST_CAUSES).reduce((sum, [, count]) => sum + count, 0);
  const parts = counts([
    ...sorted.slice(0, MOST_CAUSES).map(([cause, count]) => [count, cause] as const),
    [others, 'other'],
  ]);
  return causes.size > 0 ? ` (${parts.join(', ')})` : '';
}

export function summaryOf(tally: Tally, ending: Ending): string {
  const { taken, succeeded, failed, unfinished, carriedOut, doneBefore } = tally;
  const { wasStopped, isInputLeft, recordedIn = '' } = ending;
  const parts = counts([
    [succeeded, 'succeeded'],
    [failed, `failed${describeCauses(tally)}`],
    [unfinished, 'did not finish'],
  ]);
  const whole =
    failed > 0
      ? `${groupDigits(failed)} of ${countOf(taken, 'item')} failed${describeCauses(tally)}`
      : `${countOf(taken, 'item')} done`;
  return [
    wasStopped ? `stopped early: ${listWords(parts, 'and')}` : whole,
    carriedOut > 0 && `the server carried out ${groupDigits(carriedOut)} of those, which must not be sent again`,
    doneBefore > 0 && `${quote(recordedIn)} had ${groupDigits(doneBefore)} already`,
    whatIsLeft(tally, ending),
    wasStopped && isInputLeft && 'the rest of the input was not taken',
  ]
    .filter(Boolean)
    .join('; ');
}
