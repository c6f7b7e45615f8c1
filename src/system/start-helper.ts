import { spawn, type StdioOptions } from 'node:child_process';
import type { Argv } from './child.ts';

/** Starts a process that moves bytes for retryctl, out of reach of the terminal's signals. It may outlive retryctl. */
export function startHelper([file, ...args]: Argv, stdio: StdioOptions): { stop(): void } {
  const helper = spawn(file, args, { stdio, detached: true, cwd: '/' });
  helper.on('error', () => {}).unref();
  return { stop: () => void helper.kill() };
}
