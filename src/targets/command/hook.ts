import { formatSeconds } from '../../common/duration.ts';
import type { RetryOptions } from '../../engine/retry.ts';
import { reasonOf } from '../../system/errors.ts';
import { inherited } from '../../system/inherited.ts';
import { STDERR, STDIN, STDOUT } from '../../system/output.ts';
import { OutputPipe } from './output-pipe.ts';
import type { StderrLines } from './stderr-lines.ts';
import { CannotStart, inBash, supervise, type Supervision } from './supervise.ts';

/** The item that is about to be retried, under `--each`. */
export interface HookItem {
  readonly item: string;
  readonly makeStderr: () => StderrLines;
}

/** The `--before-retry` script. Its stdout goes to stderr, which keeps it out of the result. */
export function retryHook(script: string, supervision: Supervision, each?: HookItem): RetryOptions['beforeRetry'] {
  return async ({ number, attempt, decision }, deadline) => {
    const lines = each?.makeStderr();
    const pipe = lines && new OutputPipe((chunk) => lines.take(chunk));
    const descriptors = new Map<number, number | null>(inherited().descriptors.map((fd) => [fd, fd]));
    descriptors.set(STDIN, null).set(STDOUT, pipe?.fd ?? STDERR);
    if (pipe) descriptors.set(STDERR, pipe.fd);
    const variables = [
      `RETRYCTL_ATTEMPT=${number}`,
      `RETRYCTL_OUTCOME=${attempt.outcome}`,
      `RETRYCTL_WAIT=${formatSeconds(decision.wait ?? 0n)}`,
    ];
    const argv = inBash(script, each?.item);
    try {
      return (
        (await supervise({ argv, descriptors, variables, deadlines: [deadline?.signal] }, supervision)).status === 0
      );
    } catch (error) {
      if (!(error instanceof CannotStart)) throw error;
      supervision.notifier.warn(`--before-retry cannot be started in bash: ${reasonOf(error.cause)}`);
      return false;
    } finally {
      await pipe?.drain(0);
      await lines?.end();
      pipe?.release(STDERR);
    }
  };
}
