import type { Step } from '../engine/retry.ts';
import { Status } from '../report/run/status-lines.ts';

/** Tells how one item of many is going. The progress line and the summary speak for them all. */
export class ItemStatus extends Status {
  override progress(): void {}

  override sleeping(): void {}

  override finished(step: Step): void {
    if (step.decision.stop !== 'interrupted') super.finished(step);
  }
}
