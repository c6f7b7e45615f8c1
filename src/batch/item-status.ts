import type { Step } from '../engine/retry.ts';
import { say, type Tone } from '../report/messages.ts';
import { Status } from '../report/run/status-lines.ts';

const LONGEST_NAME = 120;

/** An item as messages name it. The two ends of a long one say the most. */
export function shortName(item: string): string {
  return item.length > LONGEST_NAME ? `${item.slice(0, LONGEST_NAME / 2)}…${item.slice(-LONGEST_NAME / 2)}` : item;
}

/** Tells how one item of many is going. The progress line and the summary speak for them all. */
export class ItemStatus extends Status {
  constructor(
    { resolved, clock, quiet }: Status,
    readonly nameOfItem: () => string,
  ) {
    super(resolved, clock, quiet);
  }

  protected override write(tone: Tone, message: string): void {
    say(tone, `${shortName(this.nameOfItem())}: ${message}`);
  }

  override progress(): void {}

  override sleeping(): void {}

  override finished(step: Step): void {
    if (step.decision.stop !== 'interrupted') super.finished(step);
  }
}
