// `--token-command`.
import { formatSize } from '../../common/sizes.ts';
import type { Attempt, AttemptAbort, Deadline, Target } from '../../engine/target.ts';
import { reasonOf } from '../../system/errors.ts';
import { STDERR, STDIN, STDOUT } from '../../system/output.ts';
import { textOf } from '../../system/text.ts';
import { OutputPipe } from '../command/output-pipe.ts';
import { CannotStart, inBash, supervise, type Supervision } from '../command/supervise.ts';

const LONGEST_TOKEN = 1 << 16;
const REFUSALS = new Set(['401', 'unauthenticated']);

/** The output is never quoted, since it may hold the token. */
function tokenIn(output: Buffer): string {
  if (output.length > LONGEST_TOKEN) throw new Error(`--token-command printed more than ${formatSize(LONGEST_TOKEN)}`);
  const token = textOf(output).trim();
  if (token === '') throw new Error('--token-command printed nothing; it must print the token on stdout');
  if (/[^!-~]/.test(token)) {
    throw new Error('--token-command printed more than one word; it must print the token alone, without "Bearer"');
  }
  return token;
}

/** One bearer token for all of a job's requests. */
export class TokenCommand {
  /** Read for each attempt, as a source of headers. */
  bearer = '';
  /** How many tokens the script has made, and the numbers of the latest that a server has refused and accepted. */
  #made = 0;
  #refused = 0;
  #accepted = 0;
  /** It stays once it has rejected, so that no further request is sent. */
  #renewal: Promise<void> | undefined;

  constructor(
    readonly script: string,
    readonly supervision: Supervision,
    /** The exit status of an attempt that runs out of time. */
    readonly timeoutStatus: number,
  ) {}

  async #renew(deadline: Deadline | undefined): Promise<void> {
    let output = Buffer.alloc(0);
    const pipe = new OutputPipe((chunk) => {
      output = Buffer.concat([output, chunk]);
      return Promise.resolve(output.length <= LONGEST_TOKEN);
    });
    const descriptors = new Map<number, number | null>().set(STDIN, null).set(STDOUT, pipe.fd).set(STDERR, STDERR);
    const command = { argv: inBash(this.script), descriptors, variables: ['RETRYCTL_MAKING_TOKEN=1'] };
    try {
      const { status } = await supervise({ ...command, deadlines: [deadline?.signal] }, this.supervision);
      await pipe.drain(0);
      if (deadline?.signal.aborted) return;
      if (status !== 0 && output.length <= LONGEST_TOKEN) throw new Error(`--token-command failed with exit ${status}`);
      this.bearer = tokenIn(output);
      this.#made += 1;
    } catch (error) {
      if (!(error instanceof CannotStart)) throw error;
      throw new Error(`--token-command cannot be started in bash: ${reasonOf(error.cause)}`, { cause: error });
    } finally {
      pipe.release('ignore');
    }
  }

  async #attempt(makeAttempt: () => Promise<Attempt>, abort: AttemptAbort, deadline?: Deadline): Promise<Attempt> {
    while (this.#refused === this.#made && !abort.aborted) {
      await (this.#renewal ??= this.#renew(deadline).then(() => (this.#renewal = undefined)));
    }
    if (abort.aborted) {
      const summary = '--token-command did not finish';
      return {
        outcome: 'timeout',
        summary,
        verdict: { result: 'retryable' },
        exitStatus: this.timeoutStatus,
        report: 'always',
      };
    }
    const used = this.#made;
    const attempt = await makeAttempt();
    const { outcome, verdict, answer } = attempt;
    if (!REFUSALS.has(outcome) || verdict.result === 'succeeded') {
      if (answer?.status !== undefined) this.#accepted = Math.max(this.#accepted, used);
      return attempt;
    }
    this.#refused = Math.max(this.#refused, used);
    return {
      ...attempt,
      verdict: verdict.result === 'not-retryable' ? { ...verdict, result: 'retryable' } : verdict,
      answer: answer && { ...answer, hadNewToken: used > Math.max(this.#accepted, 1) },
    };
  }

  /** Makes the target's attempts wait for a token, and has one retried with a new token if it is refused. */
  guard<T extends Pick<Target, 'attempt'>>(target: T): T {
    const attempt = target.attempt.bind(target);
    target.attempt = (number, abort, deadline) =>
      this.#attempt(() => attempt(number, abort, deadline), abort, deadline);
    return target;
  }
}
