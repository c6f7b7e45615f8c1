import { runInNewContext } from 'node:vm';
import { setV8Flags } from './v8-settings.ts';

type Collect = (options: { type: 'minor' }) => void;

const BYTES_BETWEEN_COLLECTIONS = 4 << 20;
let collect: Collect | undefined;
let uncollected = 0;

function exposeCollector(): Collect {
  setV8Flags('--expose-gc');
  const exposed: Collect = runInNewContext('gc');
  setV8Flags('--no-expose-gc');
  return exposed;
}

/** Each piece of a stream leaves a buffer or strings behind, and V8 would let 70 MB or more pile up before it frees any. */
export function noteSpentBuffer({ length }: Buffer): void {
  uncollected += length;
  if (uncollected < BYTES_BETWEEN_COLLECTIONS) return;
  uncollected = 0;
  (collect ??= exposeCollector())({ type: 'minor' });
}
