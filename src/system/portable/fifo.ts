import { execFileSync } from 'node:child_process';
import { closeSync, constants, mkdtempSync, openSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { unlessRefused } from '../errors.ts';
import type { Pipe } from '../pipes.ts';

export function makeFifo(): Pipe {
  const makeFolder = (parent: string): string => mkdtempSync(join(parent, 'retryctl-'));
  const folder = unlessRefused(() => makeFolder(tmpdir())) ?? makeFolder('/tmp');
  try {
    const path = join(folder, 'pipe');
    execFileSync('mkfifo', [path], { stdio: 'ignore' });
    // Opening one end blocks until the other is open, so a third descriptor stands in for both.
    const both = openSync(path, constants.O_RDWR);
    const pipe = { read: openSync(path, constants.O_RDONLY), write: openSync(path, constants.O_WRONLY) };
    closeSync(both);
    return pipe;
  } finally {
    rmSync(folder, { recursive: true });
  }
}
