// A program of its own, which feeds a process that the last attempt left in the background after retryctl has exited.
import { readSync } from 'node:fs';
import { CHUNK_SIZE } from '../pipes.ts';
import { loadLibc } from './libc.ts';
import { PipeFeeder } from './pipe-feeder.ts';
import { SystemCalls } from './system-calls.ts';

/** The descriptors that exact-pipe.ts starts it with. */
const [SOURCE, PIPE, REPLAY] = [3, 4, 5];

export async function main(size: number): Promise<void> {
  const libc = loadLibc();
  const buffer = Buffer.allocUnsafe(CHUNK_SIZE);
  const read = (position: number): Buffer => buffer.subarray(0, readSync(REPLAY, buffer, 0, CHUNK_SIZE, position));
  const keep = ({ length }: Buffer): void => void (replay.taken += length);
  const replay = { size, taken: size, read, keep, placeOf: () => undefined };
  if (libc) await new PipeFeeder(new SystemCalls(libc), SOURCE, PIPE, replay).run();
}
