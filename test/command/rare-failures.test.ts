import { describe, expect } from 'vitest';
import { QUICK, test, until } from '../support/sandbox.ts';

describe.concurrent('run', () => {
  test('--before-retry without bash ends the retries, and says why', async ({ box }) => {
    const { status, stderr } = await box.bash(
      `mkdir only; ln -s "$(command -v node)" "$(command -v retryctl)" only
      PATH=$PWD/only retryctl run $QUICK --events events --before-retry true /bin/false`,
    );
    expect([status, box.events()]).toMatchObject([1, [{ stop: 'hook-failed' }]]);
    expect(stderr).toContain('--before-retry cannot be started in bash');
  });

  test('a second signal is passed on to what the command left running', async ({ box }) => {
    box.write({ server: `trap 'trap - TERM; echo >ignored' TERM; echo >ready; while :; do sleep 0.02; done` });
    const run = box.start('retryctl', ['run', ...QUICK, '--shell', 'sh server; true'], { input: '' });
    await box.firstLine('ready');
    run.child.kill('SIGTERM');
    await box.firstLine('ignored');
    run.child.kill('SIGTERM');
    expect((await run.done).signal).toBe('SIGTERM');
  });

  test.runIf(process.getuid() === 0)('a signal that cannot be passed on is reported', async ({ box }) => {
    const command = `open READY, ">ready"; $< = $> = 65534; syswrite READY, "\\n"; <STDIN>`;
    const run = box.start('setpriv', ['--bounding-set', '-kill', 'retryctl', 'run', 'perl', '-e', command]);
    await box.firstLine('ready');
    run.child.kill('SIGUSR2');
    await until(() => run.output.stderr.includes('it did not get SIGUSR2'));
    run.child.stdin.end();
    expect(await run.done).toMatchObject({ status: 0, stderr: expect.stringMatching(/cannot signal process \d+/) });
  });
});

test('a value may look like a flag that the command also has', async ({ box }) => {
  expect(await box.prints('retryctl run --retry-on-output=--timeout --label=-- -- echo --timeout 5')).toBe(
    '--timeout 5',
  );
});

test.for(['./damaged', 'damaged'])('a binary with a bad format is not retried: %s', async (name, { box }) => {
  box.write({ damaged: '\x7fELF\x02\x01\x01\0\0' });
  const result = await box.bash(`chmod +x damaged; PATH=$PATH:$PWD retryctl run $QUICK --events events ${name}`);
  expect([result.status, box.events().length]).toEqual([126, 1]);
  expect(result.stderr).toMatch(/^retryctl: cannot run .*built for this processor\n$/);
});

test('a pattern matches through colour codes, even one that comes in two pieces', async ({ box }) => {
  const line = String.raw`printf "\e[1;31merror\e["; sleep 0.1; printf "0m\e[K code\e(B\n"`;
  expect((await box.bash(`retryctl run $QUICK --retry-on-output '^error code$' fails 1 1 '${line}'`)).status).toBe(0);
});

test("a shell's suspend stops retryctl too, and fg resumes both", async ({ box }) => {
  const terminal = box.terminal('bash --norc');
  terminal.type('PS1=inner$((1 + 1)) retryctl --tries 1 -- bash --norc\r');
  await terminal.shows('inner2');
  terminal.type('level=inner; suspend\r');
  await terminal.shows('Stopped');
  terminal.type('fg\recho "<$level>"; exit 7\recho "status $?"; exit\r');
  expect((await terminal.done).stdout).toMatch(/<inner>.*status 7/s);
});
