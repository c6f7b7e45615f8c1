import { closeSync } from 'node:fs';
import type { Pipe } from './pipes.ts';
import { startHelper } from './start-helper.ts';

/** Node would make a pipe that other processes share non-blocking for them all. So `cat` copies it to one of our own. */
export function copySharedPipe(fd: number, { read, write }: Pipe): number {
  const cat = startHelper(['cat'], [fd, write, 'ignore']);
  closeSync(write);
  process.once('exit', () => cat.stop());
  return read;
}
