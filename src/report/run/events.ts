import type { Clock } from '../../common/clock.ts';
import { toMilliseconds } from '../../common/duration.ts';
import type { Observer, Step } from '../../engine/retry.ts';
import { writeAllSync } from '../../system/output.ts';
import { type JsonObject, seconds, toJson } from '../json-writer.ts';

/** Appends a JSON line for each attempt, in one write, so that several runs can share the file. */
export class EventLog implements Observer {
  #failure: unknown;

  constructor(
    readonly fd: number,
    readonly clock: Clock,
    /** Fields that every event has. */
    readonly names: JsonObject,
  ) {}

  /** An observer whose events have more fields. */
  with(names: JsonObject): Observer {
    return { finished: (step) => this.finished(step, names) };
  }

  /** A log that cannot be written fails the run at its end, without costing it its result. */
  throwIfFailed(): void {
    if (this.#failure) throw this.#failure;
  }

  finished({ number, began, at, duration, attempt, decision }: Step, names?: JsonObject): void {
    const event = {
      attempt: number,
      at: seconds(at),
      duration: seconds(duration),
      outcome: attempt.outcome,
      wait: seconds(decision.wait),
      stop: decision.stop,
      time: new Date(Date.now() - toMilliseconds(this.clock.now() - began)).toISOString(),
      ...this.names,
      ...names,
    };
    try {
      writeAllSync(this.fd, `${toJson(event)}\n`, 'the --events file');
    } catch (error) {
      this.#failure ??= error;
    }
  }
}
