// A program of its own, which feeds a process that the last attempt left in the background after retryctl has exited.
import { readSync, writeSync } from 'node:fs';
import { CHUNK_SIZE } from '../pipes.ts';
import { Lender } from './pipe-feeder.ts';
import { linux } from './system-calls.ts';

/** The descriptors that exact-pipe.ts starts it with. */
const [SOURCE, PIPE, REPLAY] = [3, 4, 5];

export async function main(size: number): Promise<void> {
  const native = linux();
  const buffer = Buffer.allocUnsafe(CHUNK_SIZE);
  function sendTo(pipe: number, position: number): number {
    return writeSync(pipe, buffer, 0, readSync(REPLAY, buffer, 0, CHUNK_SIZE, position));
  }
  const keep = ({ length }: Buffer): void => void (replay.taken += length);
  const replay = { size, taken: size, sendTo, keep };
  if (native) await new Lender(native, SOURCE, PIPE, replay).run();
}
