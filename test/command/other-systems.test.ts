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

describe.concurrent('the launcher', () => {
  test('may note a descriptor that is then closed, as on macOS', async ({ box }) => {
    const notes = 'launcher /dev/fd/0 /dev/fd/1 /dev/fd/2 /dev/fd/255';
    const result = await box.bash(`RETRYCTL_GIVEN='${notes}' node ${ROOT}/bin/retryctl.js -- echo a`);
    expect(result).toMatchObject({ status: 0, stdout: 'a\n' });
  });

  test.for([9, 13, 20])('passes on %i variables of 100 KB', async (count, { box }) => {
    const script = `ulimit -s 8192; for i in {1..${count}}; do export V$i=$(printf %0100000d 0); done; retryctl -- env | grep -c ^V`;
    expect(await box.bash(script)).toMatchObject({ stdout: `${count}\n`, stderr: '' });
  });

  test('tells an old Node which one is needed', async ({ box }) => {
    box.write({ 'old.cjs': "Object.defineProperty(process.versions, 'node', { value: '18.20.0' })" });
    const result = await box.bash(`node -r ./old.cjs ${ROOT}/bin/retryctl.js plan`);
    expect(result).toMatchObject({ status: 125, stderr: expect.stringMatching(/^retryctl: .*Node 20 or later.*\n$/) });
  });
});

// gVisor has a /proc, but like this it lists no signals.
describe.runIf(isRoot).concurrent('without /proc', () => {
  const withoutProc = (box, script) => afterMounting(box, 'mount -t tmpfs none /proc', script);

  test('every descriptor is passed on, and inputs are replayed', async ({ box }) => {
    const command = `fails 1 1 'read a; read -u3 b; read -u40 c; echo $a $b $c >&4'`;
    const script = `echo b >file; seq 2 | retryctl run -q $QUICK ${command} 3<file 4>&1 40<<<c`;
    expect(await withoutProc(box, script)).toMatchObject({ stdout: '1 b c\n1 b c\n', stderr: '' });
  });

  test('make keeps its jobserver', async ({ box }) => {
    box.write({ Makefile: 'top:\n\t+@retryctl run $$QUICK $(MAKE) -s inner\ninner:\n\t@echo built\n' });
    expect(await withoutProc(box, 'make -s -j3')).toMatchObject({ stdout: 'built\n', stderr: '' });
  });

  test('nohup holds', async ({ box }) => {
    const script = `nohup retryctl -- sh -c 'kill -HUP $$ $PPID; echo alive'`;
    expect(await withoutProc(box, script)).toMatchObject({ status: 0, stdout: 'alive\n' });
  });

  test.for(['0', 'getppid'])('a signal to %s reaches the command once', async (target, { box }) => {
    const nap = 'select undef, undef, undef, 0.3';
    box.write({ count: `$SIG{USR2} = sub { $n++ }; ${nap}; kill USR2, ${target}; sleep 1 until $n; ${nap}; print $n` });
    expect((await withoutProc(box, 'setsid -w retryctl -- perl count')).stdout).toBe('1');
  });
});
