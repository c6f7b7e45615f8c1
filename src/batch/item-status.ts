import type { Step } from '../engine/retry.ts';
import { Status } from '../report/run/status-lines.ts';

/** Tells how one item of many is going. The progress line and the summary speak for them all. */
export class ItemStatus extends Status {
  /** A line of progress stands in for the lines about attempts that are retried. */
  showsRetries = true;

  override waiting(step: Step): void {
    if (this.showsRetries) super.waiting(step);
  }

  override progress(): void {}

  override sleeping(): void {}

  override finished(step: Step): void {
    const { stop } = step.decision;
    if (stop === 'interrupted' || stop === 'server-given-up' || (stop === 'succeeded' && !this.showsRetries)) return;
    super.finished(step);
  }
}
