import { Unreadable } from '../unreadable-error.ts';

/** A step takes under a microsecond, and about 100 bytes that are kept. */
export const MOST_STEPS = 4_000_000;

/** For judging and printing a policy, or a finding. */
export const REPORT_STEPS = 200;
/** For looking at the folder of a module. */
export const CALL_STEPS = 40;

export class OverBudget extends Unreadable {
  constructor() {
    super('it takes too much work to evaluate; check the output of terraform show -json instead');
  }
}

/** Counts the work that one file causes, so that a refusal never depends on the speed of the machine. */
export class Budget {
  spent = 0;
  /** How many expressions are being evaluated, one inside the other. */
  depth = 0;

  constructor(private readonly limit = MOST_STEPS) {}

  /** For copying or searching a text. */
  spendOn(text: string): void {
    this.spend(text.length >> 4);
  }

  spend(steps: number): void {
    this.spent += steps;
    if (this.spent > this.limit) throw new OverBudget();
  }
}
