import { Unreadable } from '../unreadable-error.ts';

/** A step is about one word. 10,000 gcloud commands take about half of this. */
const MOST_STEPS = 3_000_000;
const CHARACTERS_PER_STEP = 16;
const MOST_PARSING_MILLISECONDS = 5000;

/** The work that one file's scripts may cause. Calls, loops and variables can each multiply it. */
export class Budget {
  #parsingTimeLeft = MOST_PARSING_MILLISECONDS;
  #steps = 0;

  spend(steps: number): void {
    this.#steps += steps;
    if (this.#steps <= MOST_STEPS) return;
    throw new Unreadable('its commands, calls and variables take too many steps to follow; split it up');
  }

  /** Gives `parse` a deadline, from the time that earlier parsing has left. */
  timed<T>(parse: (deadline: number) => T): T {
    const deadline = performance.now() + this.#parsingTimeLeft;
    const result = parse(deadline);
    this.#parsingTimeLeft = deadline - performance.now();
    return result;
  }

  /** Returns the text. */
  spendOn(text: string): string {
    this.spend(1 + text.length / CHARACTERS_PER_STEP);
    return text;
  }
}
