// What differs from an ordinary Debian, as far as that can be set up here.
import { cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { ROOT, test } from '../support/sandbox.ts';

const isRoot = process.getuid() === 0;
/** Only Linux's own calls leave the rest of a pipe alone. */
const EXACT_STDIN = 'seq 2 | { retryctl run $QUICK true; cat; }';

/** Runs a script in a mount namespace of its own. */
const afterMounting = (box, mounts, script) =>
  box.bash(`unshare --mount bash -ec "$MOUNTS"'; eval "$SCRIPT"'`, { env: { MOUNTS: mounts, SCRIPT: script } });

describe.concurrent('koffi', () => {
  test.runIf(isRoot)('loads on a system that has musl beside glibc', async ({ box }) => {
    const mounts = `mkdir extra; touch extra/ld-musl-$(uname -m).so.1; mount -t overlay none -o lowerdir=extra:/lib/ /lib/`;
    expect(await afterMounting(box, mounts, EXACT_STDIN)).toMatchObject({ stdout: '1\n2\n', stderr: '' });
  });

  test('is done without if it is not installed, and with a warning if it cannot load', async ({ box }) => {
    for (const name of ['bin', 'dist']) cpSync(join(ROOT, name), join(box.cwd, name), { recursive: true });
    const run = () => box.bash('bin/retryctl.js -- echo a');
    expect(await run()).toMatchObject({ stdout: 'a\n', stderr: '' });
    const folder = join(box.cwd, `node_modules/@koromix/koffi-linux-${process.arch}/linux_${process.arch}`);
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, 'koffi.node'), 'damaged');
    expect(await run()).toMatchObject({
      stdout: 'a\n',
      stderr: expect.stringMatching(/^retryctl: .*koffi cannot load/),
    });
  });
});
