import type { Notifier } from '../common/notifier.ts';
import { STDERR } from '../system/output.ts';
import type { Spool } from '../system/spool/spool.ts';
import type { DroppedOutput } from '../targets/command/dropped-output.ts';
import type { CommandStdout } from '../targets/command/stdout.ts';

/** An item's stdout stays in its spool, for the batch to deliver. A failed attempt's is dropped, or else shown. */
export function itemStdout(
  spool: Spool,
  failed: DroppedOutput | ((spool: Spool) => Promise<void>),
  notifier: Notifier,
): CommandStdout {
  return {
    isLive: false,
    overflowed: false,
    get refusal() {
      return spool.refusal;
    },
    take: (chunk) => Promise.resolve(spool.append(chunk)),
    async discard() {
      if (typeof failed !== 'function') return failed.drop(spool, notifier);
      await failed(spool);
      spool.clear();
      return STDERR;
    },
    close: () => spool.clear(),
  };
}
