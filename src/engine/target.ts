import type { Nanos } from '../common/duration.ts';
import type { Verdict } from '../policy/decide.ts';

/** Why work is cut short: its time is up, or retryctl got a signal. */
export type AbortReason = 'deadline' | 'interrupt';

export interface AttemptAbort extends AbortSignal {
  readonly reason: AbortReason | undefined;
}

/** Its signal aborts when the time is up, even if an interrupt came first. */
export interface Deadline {
  /** On the engine's clock. */
  readonly at: Nanos;
  readonly signal: AbortSignal;
}

/** What an HTTP request's end says of the server. A batch finds its pace from these. */
export interface Answer {
  /** Absent if no response came. */
  readonly status: number | undefined;
  readonly hasConnected: boolean;
  /** How long the server wants no further request. */
  readonly wait: Nanos | undefined;
  /** The token came from a renewal, and no request has been accepted with it. */
  readonly hadNewToken?: boolean;
}

export interface Attempt {
  /** Its name in events: `0`, `SIGKILL`, `timeout`, `503`, `unavailable`. */
  readonly outcome: string;
  /** What happened, for a person. */
  readonly summary: string;
  /** More of it, which is told only if this attempt is the last. */
  readonly detail?: string | undefined;
  /** If it is not to be retried, the summary says why. */
  readonly explainsStop?: boolean | undefined;
  /** It failed for a match of `--fail-on-output`. */
  readonly failsOnOutput?: boolean | undefined;
  /** The command cannot be started, whatever its arguments. */
  readonly cannotStart?: boolean | undefined;
  readonly verdict: Verdict;
  readonly answer?: Answer | undefined;
  /** What retryctl exits with if this attempt is the last. */
  readonly exitStatus: number;
  /** If this failure is the last, `always` and `summary-only` show it even under `--quiet`. */
  readonly report?: 'always' | 'summary-only' | 'never' | undefined;
}

/** Something that can be tried. One target serves one run of attempts. */
export interface Target {
  /** Makes one attempt, in place of the one before. When `abort` fires, it ends that attempt before it resolves. */
  attempt(number: number, abort: AttemptAbort, deadline: Deadline | undefined): Promise<Attempt>;
  /** Hands the last attempt's result to the user. */
  deliver(): Promise<void>;
  /** Frees what it holds, whether or not it has delivered. */
  close(): void;
}

/** A target that is one of many, and so must hold little while it waits. */
export interface ItemTarget extends Target {
  /** A server has done what must not be asked of it twice, whether or not the item then succeeds. */
  readonly isCarriedOut?: boolean;
  /** Lets go of the output and the descriptors of an attempt that has failed. */
  discard(): Promise<void>;
}
