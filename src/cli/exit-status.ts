import type { BatchResult } from '../batch/batch.ts';
import type { Attempt } from '../engine/target.ts';

/** As in xargs. */
const EXIT_ITEM_FAILED = 123;

export const statusOfRun = (last: Attempt | undefined): number => last?.exitStatus ?? 0;

export const statusOfBatch = ({ stoppedBy, failed }: BatchResult): number =>
  stoppedBy?.exitStatus ?? (failed > 0 ? EXIT_ITEM_FAILED : 0);
