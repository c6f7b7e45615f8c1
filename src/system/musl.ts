import { lazily } from '../common/lazily.ts';
import { unlessRefused } from './errors.ts';
import { readUpTo } from './files.ts';

/** A system may have both C libraries. The loader that Node's own header names is the one in use. */
export const usesMusl = lazily(
  () => unlessRefused(() => readUpTo(process.execPath, 4095))?.includes('/ld-musl-') === true,
);
