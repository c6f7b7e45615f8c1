// What `wait` says on stderr.
import { formatRounded } from '../../common/duration.ts';
import type { Observer, Step } from '../../engine/retry.ts';
import { explainStop } from '../../policy/explain.ts';
import type { Policy } from '../../policy/policy.ts';
import type { Messages } from '../messages.ts';

/** Follows one target, and speaks only when its state changes. */
export class TargetState implements Observer {
  #reason: string | undefined;
  /** Why its attempts ended, if they ended by themselves and without success. Empty if the reason says it all. */
  whyGivenUp: string | undefined;
  isReady = false;

  constructor(
    readonly name: string,
    readonly policy: Policy,
    readonly messages: Messages,
    readonly quiet: boolean,
  ) {}

  get description(): string {
    return `${this.name} (${this.#reason ?? 'no answer'})`;
  }

  /** The summary, less an address that the name has given already. */
  #reasonIn({ attempt: { summary } }: Step): string {
    return summary.replace(/cannot connect to (\S+): /, (words, address: string) =>
      this.name.includes(address) ? '' : words,
    );
  }

  waiting(step: Step): void {
    const before = this.#reason;
    this.#reason = this.#reasonIn(step);
    if (this.#reason !== before && !this.quiet) this.messages.say('yellow', `waiting for ${this.description}`);
  }

  finished(step: Step): void {
    const { number, at, duration, attempt, decision } = step;
    if (!decision.stop || decision.stop === 'interrupted') return;
    if (decision.stop === 'succeeded') {
      this.isReady = true;
      if (number > 1 && !this.quiet) {
        this.messages.say('green', `${this.name} is ready after ${formatRounded(at + duration)}`);
      }
      return;
    }
    const isExplained = attempt.explainsStop && decision.stop === 'not-retryable';
    this.whyGivenUp = isExplained ? '' : explainStop(this.policy, decision.stop, BigInt(number - 1));
    // An attempt that --timeout cut short says less than the one before it.
    if (decision.stop !== 'timeout' || attempt.outcome !== 'timeout') this.#reason = this.#reasonIn(step);
  }
}

/** The last line: each target that never came, and why. */
export function sayWhatNeverCame(all: readonly { readonly state: TargetState }[], messages: Messages): void {
  const missing = all.map(({ state }) => state);
  const list = (why: string | undefined): string =>
    missing
      .filter(({ whyGivenUp }) => whyGivenUp === why)
      .map(({ description }) => description)
      .join(', ');
  const reasons = new Set(missing.flatMap(({ whyGivenUp }) => whyGivenUp ?? []));
  const clauses = [...reasons].map((why) => `gave up on ${list(why)}${why && `: ${why}`}`);
  const cutShort = list(undefined);
  if (cutShort) clauses.push(`${reasons.size > 0 ? 'stopped' : 'interrupted while'} waiting for ${cutShort}`);
  messages.say('red', clauses.join('; '));
}
