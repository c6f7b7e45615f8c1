// What `run` and `http` each supply for `--each`.
import type { Nanos } from '../common/duration.ts';
import type { Notifier } from '../common/notifier.ts';
import type { Spool } from '../system/spool/spool.ts';
import type { StderrLines } from '../targets/command/stderr-lines.ts';
import type { Supervision } from '../targets/command/supervise.ts';
import type { ItemWork } from './item-loop.ts';
import type { ItemResult } from './item-result.ts';
import type { Item } from './item.ts';

/** What an item's target is given. */
export interface ItemContext {
  /** How many attempts run at once. */
  readonly jobs: number;
  readonly supervision: Supervision;
  readonly notifier: Notifier;
  readonly makeSpool: () => Spool;
  readonly toStdout: (spool: Spool) => Promise<void>;
  readonly makeStderr: () => StderrLines;
}

export interface ItemKind {
  /** It gives just a file if that is there already. Throws BadValue for an item that cannot be used. */
  readonly begin: (item: Item, context: ItemContext) => Promise<ItemWork | Pick<ItemResult, 'file'>>;
  /** The item as messages and events name it. */
  readonly nameOf: (item: string) => string;
  readonly filesPerJob: number;
  /** For a server that asks for a pause, or is down. */
  readonly longestWait?: Nanos;
  /** The outputs go to files of their own, so that none need wait for its turn. */
  readonly savesFiles?: boolean;
  /** An attempt that was cut short might have been carried out, so a signal leaves it time to finish. */
  readonly mustFinish?: boolean;
  /** Frees what the items have shared. */
  readonly close?: () => void;
}
