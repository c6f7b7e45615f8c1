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
