import { constants } from 'node:os';
import { describe, expect } from 'vitest';
import { AN_HOUR_PASSES, isRunning, QUICK, SKIPPING_TIME, test, until } from '../support/sandbox.ts';

const WAIT_FOR_GO = 'until [ -e go ]; do sleep 0.02; done';
/** Logs each signal in ./got, and ends when told to. It is ready once retryctl has a detector beside it. */
const RECORDER = `$SIG{$_} = sub { open(my $log, '>>', 'got'); print $log "$_[0]\\n" } for grep { !/CHLD|CLD|CONT/ } keys %SIG;
  my $parent = getppid; select(undef, undef, undef, 0.02) until \`ps -o pid= --ppid $parent\` =~ /\\n.*\\n/;
  open my $ready, '>', 'ready'; print $ready "\\n"; close $ready; select(undef, undef, undef, 0.02) until -e 'go';`;

describe.concurrent.for([
  ['with system calls', {}],
  ['the portable way', { RETRYCTL_PORTABLE: '1' }],
])('%s', ([, env]) => {
  const skippingEnv = { ...env, ...SKIPPING_TIME };
  const start = (box, flags, script) =>
    box.start('retryctl', ['run', ...QUICK, ...flags, '--shell', script], { env: skippingEnv, input: '' });

  test('each signal reaches the command once, whether sent to retryctl or to the group', async ({ box }) => {
    const run = box.start('retryctl', ['run', ...QUICK, 'perl', '-e', RECORDER], { env, input: '' });
    await box.firstLine('ready');
    const sent = [];
    for (const [target, signal] of [
      [1, 'USR1'],
      [1, 'ALRM'],
      [-1, 'TERM'],
      [1, 'INT'],
      [1, 'USR2'],
    ]) {
      process.kill(target * run.child.pid, `SIG${signal}`);
      sent.push(signal);
      await until(() => box.lines('got').includes(signal));
    }
    box.write({ go: '' });
    await run.done;
    expect(box.lines('got')).toEqual(sent);
  });

  test('a signal goes to the command alone, which drains its workers', async ({ box }) => {
    const run = start(box, [], `(${WAIT_FOR_GO}; echo drained) & trap 'touch go; wait; exit' TERM; echo >ready; wait`);
    await box.firstLine('ready');
    run.child.kill('SIGTERM');
    expect(await run.done).toMatchObject({ signal: 'SIGTERM', stdout: 'drained\n' });
  });

  test('what it leaves running is ended from the top down, however long that takes', async ({ box }) => {
    box.write({ server: `(${WAIT_FOR_GO}; echo drained) & trap 'wait; exit' TERM; echo >ready; wait` });
    const run = start(box, [], 'sh server; true');
    await box.firstLine('ready');
    run.child.kill('SIGTERM');
    await until(() => /waiting for process \d+ \(sh\)/.test(run.output.stderr));
    box.write({ go: '' });
    expect(await run.done).toMatchObject({ signal: 'SIGTERM', stdout: 'drained\n' });
  });

  test('--kill-after bounds the clean-up, and -q still says so', async ({ box }) => {
    const run = start(box, ['-q', '--kill-after', '10ms'], `trap '' TERM; sleep 999 & echo $! >pid; wait`);
    const pid = await box.firstLine('pid');
    run.child.kill('SIGTERM');
    expect((await run.done).stderr).toBe('retryctl: interrupted; attempt 1 was the last (killed by SIGKILL)\n');
    expect(isRunning(pid)).toBe(false);
  });

  test('a deadline still applies during the clean-up', async ({ box }) => {
    const flags = ['--timeout', '1h', '--signal', 'KILL'];
    const run = start(box, flags, `trap '' TERM; kill $PPID; ${AN_HOUR_PASSES}; sleep 999`);
    expect((await run.done).stderr).toContain('out of time');
  });

  test('killing retryctl outright kills the command', async ({ box }) => {
    const run = box.start('retryctl', ['run', ...QUICK, 'perl', '-e', `system "echo $$ >pid"; ${RECORDER}`], { env });
    await box.firstLine('ready');
    run.child.kill('SIGKILL');
    await until(() => !isRunning(box.lines('pid')[0]));
    expect(box.lines('got')).toEqual([]);
  });

  test('a command that succeeds while retryctl is stopped past its deadline is not run again', async ({ box }) => {
    const run = start(box, ['--attempt-deadline', '1h'], 'echo $$ >>pids; kill -STOP $PPID');
    const pid = await box.firstLine('pids');
    await until(() => !isRunning(pid));
    await box.bash(`${AN_HOUR_PASSES}; sleep 0.02`);
    run.child.kill('SIGCONT');
    expect([(await run.done).status, box.lines('pids')]).toEqual([0, [pid]]);
  });

  test('--idle-timeout ends a silent attempt with --signal, and -q reports it', async ({ box }) => {
    const script = `trap 'echo dumped; exit' USR1; sleep 999 & ${AN_HOUR_PASSES}; wait`;
    const run = start(box, ['-q', '--idle-timeout', '1h', '--signal', 'usr1', '--stop-on', 'timeout'], script);
    expect(await run.done).toMatchObject({
      status: 124,
      stdout: 'dumped\n',
      stderr: expect.stringMatching(/^retryctl: attempt 1 failed \(no output for 1h\).*\n$/),
    });
  });

  test('a slow pattern holds up neither a signal, nor a deadline, nor a success', async ({ box }) => {
    const flags = ['--retry-on-output', '(?i)^(a+)+$'];
    const line = `echo ${'a'.repeat(80)}!`;
    const signalled = start(box, flags, `${line}; echo >ready; exit 1`);
    await box.firstLine('ready');
    signalled.child.kill('SIGTERM');
    expect((await signalled.done).signal).toBe('SIGTERM');
    expect((await start(box, [...flags, '--timeout', '0.5s'], `${line}; exit 1`).done).status).toBe(124);
    expect((await start(box, flags, line).done).status).toBe(0);
  });

  test.runIf(process.getuid() === 0)('no attempt starts beside a process that cannot be signalled', async ({ box }) => {
    const flags = '$QUICK --attempt-deadline 1h --kill-after 0 --events events';
    // The hour passes once the command has become another user's.
    const command = `perl -e 'open HOURS, ">>hours"; $< = $> = 65534; close STDERR; syswrite HOURS, 1; sleep 99'`;
    const { status, stderr } = await box.bash(
      `setpriv --bounding-set -kill retryctl run ${flags} ${command} >/dev/null`,
      { env: skippingEnv },
    );
    expect([status, stderr]).toEqual([124, expect.stringMatching(/cannot signal process \d+ \(perl\)/)]);
    expect(box.events()).toMatchObject([{ stop: 'still-running' }]);
  });
});

describe.concurrent('on Linux', () => {
  test('death by a real-time signal is a failure', async ({ box }) => {
    const { status } = await box.bash(
      `retryctl run $QUICK --retry-on SIGRTMIN+1 --events events bash -c 'kill -35 $$'`,
    );
    expect([status, box.events().map(({ outcome }) => outcome)]).toEqual([163, Array(4).fill('SIGRTMIN+1')]);
  });

  test('real-time and fault signals are passed on, again and again', async ({ box }) => {
    const run = box.start('retryctl', ['run', ...QUICK, 'perl', '-e', RECORDER], { input: '' });
    await box.firstLine('ready');
    const { SIGSEGV, SIGABRT } = constants.signals;
    for (const [index, signal] of [34, SIGSEGV, 64, SIGSEGV, SIGABRT].entries()) {
      process.kill(run.child.pid, signal);
      await until(() => box.lines('got').length > index);
    }
    box.write({ go: '' });
    expect([(await run.done).status, box.lines('got')]).toEqual([0, ['RTMIN', 'SEGV', 'RTMAX', 'SEGV', 'ABRT']]);
  });

  test('Ctrl-C leaves a clean-up alone even when the shell above it has died', async ({ box }) => {
    // Perl ignores SIGINT during `system`, so it is ready only once that has returned.
    box.write({
      'server.pl': `$SIG{INT} = sub { sleep 1; system 'echo clean >state'; exit }; system 'until ps -o comm= --ppid $(cat pid) | grep -qx cat; do sleep 0.02; done';
        open my $ready, '>', 'ready'; print $ready "\\n"; close $ready; sleep 1 while 1`,
    });
    const terminal = box.terminal(`retryctl run $QUICK dash -c 'echo $PPID >pid; perl server.pl & wait'`);
    await box.firstLine('ready');
    terminal.type('\x03');
    await terminal.done;
    expect(await box.firstLine('state')).toBe('clean');
  });

  test('a signal that does not stop the job changes nothing during a wait', async ({ box }) => {
    const run = box.start('retryctl', 'run --max-retry-attempts 1 --min-backoff 1h false'.split(' '));
    await until(() => run.output.stderr.includes('trying again'));
    run.child.kill('SIGUSR1');
    run.child.kill('SIGTERM');
    expect(await run.done).toMatchObject({ signal: 'SIGTERM', stderr: expect.not.stringContaining('ebugger') });
  });
});
