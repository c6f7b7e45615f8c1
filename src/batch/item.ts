import type { Spool } from '../system/spool/spool.ts';
import type { ItemData } from '../targets/placeholders/template.ts';

export interface Item extends ItemData {
  /** In the input, from 1. */
  readonly line: number;
  /** What must be written to have it read again, if that is not `text`: a CSV row, or the bytes of one that is too large. */
  readonly source?: string | Spool;
  /** Why it cannot be used. */
  readonly problem?: string;
}

/** Makes items of lines. */
export interface ItemFormat {
  /** Undefined if the line is blank, a header, or not the last of its item. */
  add(text: string, line: number): Item | undefined;
  /** The item that the input has ended in the middle of. */
  end?(): Item | undefined;
  readonly isInMidItem?: boolean;
  /** The lines that must come before any item. */
  readonly header?: string | undefined;
}
