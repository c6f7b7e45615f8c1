import { closeSync } from 'node:fs';
import { PipeReader } from './pipe-reader.ts';
import { makePipe } from './pipes.ts';
import { startHelper } from './start-helper.ts';

/** Reads a pipe that other processes share. Node would make it non-blocking for them all, so `cat` does the reading. */
export class SharedPipeReader extends PipeReader {
  constructor(fd: number) {
    const { read, write } = makePipe();
    super(read);
    const cat = startHelper(['cat'], [fd, write, 'ignore']);
    closeSync(write);
    process.once('exit', () => cat.stop());
  }
}
