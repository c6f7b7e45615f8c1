import type * as Stream from 'node:stream';
import { isTerminal } from './is-terminal.ts';
import { STDERR, writeToStderr } from './output.ts';

function blockingStderr(): Stream.Writable {
  const { Writable }: typeof Stream = require('node:stream');
  const write = (chunk: Buffer, _encoding: string, done: () => void): void => {
    writeToStderr(chunk);
    done();
  };
  return new Writable({ write });
}

/**
 * Node sets up process.stderr whenever a socket closes, and that makes a pipe non-blocking for every process that
 * shares it. This puts a harmless stream in its place. A terminal is opened anew by Node, and so is safe.
 */
export function guardStderr(): void {
  const original = Object.getOwnPropertyDescriptor(process, 'stderr');
  let stream: unknown;
  const get = (): unknown => (stream ??= isTerminal(STDERR) ? original?.get?.call(process) : blockingStderr());
  Object.defineProperty(process, 'stderr', { ...original, get });
}
