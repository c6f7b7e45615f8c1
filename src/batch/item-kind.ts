// What `run` and `http` each supply for `--each`.
import type { Notifier } from '../common/notifier.ts';
import type { Spool } from '../system/spool/spool.ts';
import type { StderrLines } from '../targets/command/stderr-lines.ts';
import type { Supervision } from '../targets/command/supervise.ts';
import type { ItemRun } from './item-loop.ts';

type Begun = Pick<ItemRun, 'target' | 'origin' | 'output'>;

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
  /** Undefined if the item's result is there already. Throws BadValue for an item that cannot be used. */
  readonly begin: (item: string, context: ItemContext) => Begun | Promise<Begun | undefined>;
  /** The item as messages and events name it. */
  readonly nameOf: (item: string) => string;
  readonly filesPerJob: number;
  /** The results go to files of their own, so that none need wait for its turn. */
  readonly savesFiles?: boolean;
  /** Frees what the items have shared. */
  readonly close?: () => void;
}
