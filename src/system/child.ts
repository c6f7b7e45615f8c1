export type Argv = readonly [file: string, ...args: string[]];

/** By the child's descriptor number: one of retryctl's, or `null` for /dev/null. The others are closed. */
export type Descriptors = ReadonlyMap<number, number | null>;

/** Each is `NAME=value`. */
export type Variables = readonly string[];

export interface Program {
  readonly argv: Argv;
  /** They are added to the environment that retryctl was given. */
  readonly variables: Variables;
  readonly descriptors: Descriptors;
}

export const nameOf = (entry: string): string => entry.slice(0, Math.max(0, entry.indexOf('=')));

export interface ChildExit {
  /** 128 + n after signal n. */
  readonly status: number;
  readonly signal: number | null;
}

/** A running command. It is killed if retryctl is. */
export interface Child {
  readonly pid: number;
  readonly exited: Promise<ChildExit>;
  /** In clock ticks since boot. Unknown if it ended within moments, or there is no /proc. */
  readonly started?: number | undefined;
  /** False once its exit status has been collected, after which its pid may be another process's. */
  readonly isRunning: boolean;
  /** The set of signals that went to retryctl's whole process group, as Ctrl-C does, since the last call. */
  takeGroupSignals(): Promise<bigint>;
  /** Ends the watching for signals. */
  close(): Promise<void>;
}

/**
 * Nothing tells a process whether a signal went to its whole group, so an idle detector sits in the group too. A
 * command that ends sooner than this does not pay for one.
 */
export const DETECTOR_DELAY_MS = 5;
