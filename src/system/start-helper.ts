import { spawn, type StdioOptions } from 'node:child_process';
import { closeSync } from 'node:fs';
import type { Argv } from './child.ts';
import type { Pipe } from './pipes.ts';

/** Starts a process that moves bytes for retryctl, out of reach of the terminal's signals. It may outlive retryctl. */
export function startHelper([file, ...args]: Argv, stdio: StdioOptions): { stop(): void } {
  const helper = spawn(file, args, { stdio, detached: true, cwd: '/' });
  helper.on('error', () => {}).unref();
  return { stop: () => void helper.kill() };
}

/** Node would make a pipe that other processes share non-blocking for them all. So `cat` copies it to one of our own. */
export function copySharedPipe(fd: number, { read, write }: Pipe): number {
  const cat = startHelper(['cat'], [fd, write, 'ignore']);
  closeSync(write);
  process.once('exit', () => cat.stop());
  return read;
}
