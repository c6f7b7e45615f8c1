import type { Attempt } from '../../engine/target.ts';
import type { Judgement } from '../../policy/success.ts';

const EXIT_UNMET = 1;
const LONGEST_REMARK = 200;

export type Description = Omit<Attempt, 'verdict'>;

/** An attempt as the rules for success leave it. `hide` masks the secrets in its output. */
export function judged(
  description: Description,
  { result, isUnmet, failsOnOutput, remark }: Judgement,
  hide: (text: string) => string = String,
): Attempt {
  const verdict = { result };
  if (result === 'succeeded') {
    const { outcome, summary, answer } = description;
    return { outcome, summary, answer, verdict, exitStatus: 0 };
  }
  if (remark === undefined) return { ...description, verdict };
  const shown = hide(remark);
  const summary = `${description.summary}; ${shown.length > LONGEST_REMARK ? `${shown.slice(0, LONGEST_REMARK)}…` : shown}`;
  const attempt = { ...description, verdict, summary, failsOnOutput, explainsStop: true };
  return isUnmet ? { ...attempt, outcome: 'unmet', exitStatus: EXIT_UNMET, report: 'always' } : attempt;
}
