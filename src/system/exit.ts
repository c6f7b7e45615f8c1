import { closeSync } from 'node:fs';
import { unlessRefused } from './errors.ts';
import { STDERR, STDIN, STDOUT } from './output.ts';
import { platform, platformIfChosen } from './platform.ts';

/** Whether a name look-up or a file operation is still going. */
const hasBusyThread = (): boolean => process.getActiveResourcesInfo().some((name) => /^(GetAddrInfo|FS)Req/.test(name));

/**
 * Exits, and leaves the standard streams as they are. Node would put back their terminal modes and flags, undoing
 * what a command has set, and abort if the terminal has gone.
 */
export function exit(status: number): never {
  process.once('exit', () => {
    // This also saves the 2ms in which Node takes itself apart, and its wait for threads that may be stuck.
    (hasBusyThread() ? platform() : platformIfChosen())?.exitAtOnce(status);
    for (const fd of [STDIN, STDOUT, STDERR]) unlessRefused(() => closeSync(fd));
  });
  process.exit(status);
}
