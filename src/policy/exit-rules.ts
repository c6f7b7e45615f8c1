import { BadValue, messageOf } from '../common/problems.ts';
import { judge, type Judgement, type Output, type SuccessRules } from './success.ts';

/** Death by SIGPIPE, which means that the reader has left. */
export const EXIT_BROKEN_PIPE = 141;

/** An exit status, or `timeout` where retryctl ended the attempt. */
export type Exit = number | 'timeout';

/** Which failures of a command are retried. */
export interface ExitRules {
  readonly retryOn?: ReadonlySet<Exit> | undefined;
  readonly stopOn?: ReadonlySet<Exit> | undefined;
  readonly retryOnOutput: readonly RegExp[];
}

export interface CommandOutcome {
  readonly exit: Exit;
  readonly output: Output;
  readonly stdoutWasLive: boolean;
}

function isRetryable({ retryOn, retryOnOutput }: ExitRules, { exit, output, stdoutWasLive }: CommandOutcome): boolean {
  if (exit === 'timeout' || retryOn?.has(exit)) return true;
  if (stdoutWasLive && exit === EXIT_BROKEN_PIPE) return false;
  const narrowed = retryOn !== undefined || retryOnOutput.length > 0;
  return !narrowed || retryOnOutput.some((pattern) => output.matched.has(pattern));
}

export function judgeCommand(rules: ExitRules, success: SuccessRules, outcome: CommandOutcome): Judgement {
  const { exit, output } = outcome;
  const status = exit === 'timeout' ? undefined : exit;
  const judgement = judge(success, {
    status,
    isUsualSuccess: exit === 0,
    isRetryable: isRetryable(rules, outcome),
    output,
  });
  return judgement.result === 'retryable' && rules.stopOn?.has(exit)
    ? { ...judgement, result: 'not-retryable' }
    : judgement;
}

/** A JavaScript regular expression. A leading `(?i)` ignores case, as it does in most other tools. */
export function parsePattern(text: string): RegExp {
  const source = text.replace(/^\(\?i\)/, '');
  if (source === '') throw new BadValue('an empty pattern matches everything; give some text to look for');
  if (/\[\[:\w+:]/.test(source)) throw new BadValue(String.raw`JavaScript has no POSIX classes; use \d, \s or \w`);
  try {
    // A leading .* changes nothing but the time that a search takes.
    return new RegExp(source.replace(/^\.\*(?=[\w(\\[])/, ''), source === text ? '' : 'i');
  } catch (error) {
    const cause = messageOf(error).split(': ').at(-1)?.toLowerCase();
    throw new BadValue(`not a regular expression (${cause}); put \\ before a character that is meant literally`);
  }
}
