import { closeSync, openSync, readSync } from 'node:fs';
import { lazily } from '../common/lazily.ts';
import { unlessRefused } from './errors.ts';

/** A system may have both C libraries. The loader that Node's own header names is the one in use. */
export const usesMusl = lazily(() => {
  if (process.platform !== 'linux') return false;
  const header = Buffer.alloc(4096);
  unlessRefused(() => {
    const fd = openSync(process.execPath, 'r');
    readSync(fd, header);
    closeSync(fd);
  });
  return header.includes('/ld-musl-');
});
