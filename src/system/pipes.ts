export interface Pipe {
  readonly read: number;
  readonly write: number;
}

export type PipeState = 'readable' | 'empty' | 'ended';

/** The most that Linux lets an ordinary user's pipe hold, and so the size of every buffer that serves one. */
export const CHUNK_SIZE = 1 << 20;
/** A pipe is enlarged once this many bytes have crossed it. That is several times as fast, but a user may have only a few dozen. */
export const HEAVY_TRAFFIC = 1 << 18;
