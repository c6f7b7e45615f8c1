import ms from 'ms';
import { systemClock } from '../../common/clock.ts';
import {
  formatDuration,
  formatRounded,
  HOUR,
  MILLISECOND,
  MINUTE,
  type Nanos,
  roundUpToSeconds,
  SECOND,
  shorter,
} from '../../common/duration.ts';
import type { Notifier } from '../../common/notifier.ts';
import { formatSize } from '../../common/sizes.ts';
import { countOf } from '../../common/words.ts';
import type { Observer, Step } from '../../engine/retry.ts';
import type { Allowance, StopReason } from '../../policy/decide.ts';
import { explainStop } from '../../policy/explain.ts';
import { type Resolved, settingOf } from '../../policy/policy.ts';
import { PROFILES } from '../../policy/profiles.ts';
import { STDERR } from '../../system/output.ts';
import type * as Findings from '../findings.ts';
import type { Messages, Tone } from '../messages.ts';
import { isInteractive, printable } from '../terminal.ts';
import { TransientLine } from '../transient-line.ts';

const PROGRESS_INTERVAL: Nanos = 200n * MILLISECOND;
/** A CI system may end a job that is silent for long. */
const REMINDER_INTERVAL: Nanos = MINUTE;

/** Tells a person on stderr how a run is going. */
export class Status implements Observer, Notifier {
  #lastShown: Step | undefined;
  readonly #transient = new TransientLine((text) => this.messages.write(text));
  #cancelTick: (() => void) | undefined;
  #progressDue: Nanos | undefined;

  constructor(
    readonly resolved: Resolved,
    readonly messages: Messages,
    readonly quiet: boolean,
  ) {}

  #eraseTransient(): void {
    this.#cancelTick?.();
    this.#progressDue = undefined;
    this.#transient.erase();
  }

  #say(tone: Tone, message: string, evenIfQuiet = false): void {
    this.#eraseTransient();
    if (evenIfQuiet || !this.quiet) this.messages.say(tone, message);
  }

  note(message: string): void {
    this.#say('dim', message);
  }

  warn(message: string): void {
    this.#say('yellow', `warning: ${message}`, true);
  }

  quote(text: string): void {
    const lines = text.replaceAll('\t', '  ').split(/\r?\n/);
    this.messages.write(lines.map((line) => `${printable(line)}\n`).join(''));
  }

  progress(received: number, total: number | undefined): void {
    const now = systemClock.now();
    this.#progressDue ??= now + PROGRESS_INTERVAL;
    if (now < this.#progressDue) return;
    this.#progressDue = now + PROGRESS_INTERVAL;
    const share = total ? ` of ${formatSize(total)} (${Math.floor((100 * received) / total)}%)` : '';
    if (!this.quiet && isInteractive(STDERR)) this.#transient.show(`received ${formatSize(received)}${share}`);
  }

  /** Whether this failure is only another "not yet", like the last one that was shown. */
  #isRepeat({ number, at, attempt }: Step): boolean {
    const isPolling = attempt.outcome === 'unmet' || PROFILES[this.resolved.policy.profile].isPolling;
    const shown = this.#lastShown;
    const isSame = number > 1 && attempt.summary === shown?.attempt.summary && at - shown.at < REMINDER_INTERVAL;
    return isSame && isPolling === true;
  }

  #whatComesNext({ at, duration, attempt }: Step, wait: Nanos, allowedBy: Allowance): string {
    const { maxRetryDuration, timeout, jitter, multiplier } = this.resolved.policy;
    if (allowedBy === 'rest-of-duration') return `trying one last time in ${formatRounded(wait)}`;
    const span = jitter === 'none' && multiplier === null ? formatDuration(wait) : formatRounded(wait);
    const why = wait === attempt.verdict.retryAfter?.asked ? ', as the server asks' : '';
    const next = `trying again ${wait === 0n ? 'now' : `in ${span}`}${why}`;
    const limit = allowedBy === 'duration' ? shorter(maxRetryDuration, timeout ?? maxRetryDuration) : timeout;
    if (limit === null || allowedBy === 'count') return next;
    const left = limit - at - duration;
    const roughly = left > SECOND ? ((left + SECOND / 2n) / SECOND) * SECOND : left;
    return `${next}, with ${formatRounded(roughly)} left`;
  }

  waiting(step: Step): void {
    const { number, attempt, decision } = step;
    if (decision.stop || this.#isRepeat(step)) return;
    this.#lastShown = step;
    const { maxRetryAttempts: count, maxRetryDuration } = this.resolved.policy;
    const which = count && maxRetryDuration === 0n ? `${number} of ${count + 1}` : number;
    const next = this.#whatComesNext(step, decision.wait, decision.allowedBy);
    this.#say('yellow', `attempt ${which} failed (${attempt.summary}); ${next}`);
    // Those findings are all about a duration, and loading the rules would cost every other run its time.
    if (!this.quiet && maxRetryDuration > 0n && this.messages.isNew('findings')) {
      const { sayRunWarnings }: typeof Findings = require('../findings.ts');
      sayRunWarnings(this.resolved, this.messages);
    }
  }

  sleeping(until: Nanos): void {
    if (this.quiet || !isInteractive(STDERR) || until - systemClock.now() < SECOND / 2n) return;
    const tick = (): void => {
      const left = roundUpToSeconds(until - systemClock.now());
      if (left <= 0n) return;
      const span = left < HOUR ? formatDuration(left) : `about ${ms(Number(left / MILLISECOND), { long: true })}`;
      this.#transient.show(`next attempt in ${span}`);
      this.#cancelTick = systemClock.at(until - left + SECOND, tick);
    };
    tick();
  }

  #whyItStopped({ number, at, duration, attempt }: Step, stop: StopReason): string {
    const { policy, settings } = this.resolved;
    if (stop === 'limits-reached' && policy.maxRetryAttempts === 0 && policy.maxRetryDuration === 0n) {
      const count = settingOf(settings, 'maxRetryAttempts');
      return `no retries are set: ${count?.origin === 'flag' ? `raise ${count.label}` : 'add --tries N or --max-retry-attempts N'}`;
    }
    const spent = number > 1 ? ` after ${countOf(number, 'attempt')} in ${formatRounded(at + duration)}` : '';
    if (attempt.explainsStop && stop === 'not-retryable') return `gave up${spent}`;
    return `gave up${spent}: ${explainStop(policy, stop, BigInt(number - 1))}`;
  }

  finished(step: Step): void {
    const { number, at, duration, attempt, decision } = step;
    this.#eraseTransient();
    if (!decision.stop || attempt.report === 'never') return;
    if (decision.stop === 'succeeded') {
      if (number > 1) this.#say('green', `attempt ${number} succeeded after ${formatRounded(at + duration)}`);
    } else if (attempt.report === 'summary-only') {
      this.#say('red', attempt.summary, true);
    } else if (decision.stop === 'interrupted') {
      this.#say('red', `interrupted; attempt ${number} was the last (${attempt.summary})`, attempt.report === 'always');
    } else {
      const message = `attempt ${number} failed (${[attempt.summary, attempt.detail].filter(Boolean).join('; ')}); ${this.#whyItStopped(step, decision.stop)}`;
      this.#say('red', message, attempt.report === 'always');
    }
  }
}
