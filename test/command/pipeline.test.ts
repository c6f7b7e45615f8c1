import { describe, expect } from 'vitest';
import { AN_HOUR_PASSES, isRunning, QUICK, SKIPPING_TIME, test, until } from '../support/sandbox.ts';

describe.concurrent.for([
  ['with system calls', {}],
  ['the portable way', { RETRYCTL_PORTABLE: '1' }],
])('%s', ([, env]) => {
  describe('stdin', () => {
    test('a pipe is replayed byte for byte, past what memory holds', async ({ box }) => {
      const script = `head -c 12345678 /dev/urandom >data; cat data | retryctl run $QUICK fails 2 1 'tee got$try' | cmp - data && cmp got1 data && cmp got2 data && ls -A $TMPDIR`;
      expect(await box.bash(script, { env })).toMatchObject({ status: 0, stdout: '' });
    });

    test.for([1, 70_000, 300_000])(
      'a first attempt that read %i bytes does not shorten the next',
      async (bytes, { box }) => {
        const script = `seq 99999 | retryctl run $QUICK fails 1 1 'if ((try == 1)); then dd bs=${bytes} count=1; else cksum; fi'`;
        expect(await box.prints(script, { env })).toBe(await box.prints('seq 99999 | cksum'));
      },
    );

    test('input is passed on before it ends', async ({ box }) => {
      const run = box.start(
        'retryctl',
        ['run', ...QUICK, 'fails', '1', '1', 'read -r a; echo >ready$try; read -r b; echo $a $b'],
        { env },
      );
      run.child.stdin.write('one\n');
      await box.firstLine('ready1');
      run.child.stdin.write('two\n');
      expect(await run.done).toMatchObject({ status: 0, stdout: 'one two\n' });
    });

    test('a file is read again from where it stood, and left where the last attempt left it', async ({ box }) => {
      box.write({ data: 'a\nb\nc\n' });
      expect(
        await box.prints(`{ read -r _; retryctl run $QUICK fails 2 1 'read -r x; echo $try$x'; cat; } <data`, { env }),
      ).toBe('3b\nc');
    });

    test('an endless pipe is read only as far as the command reads', async ({ box }) => {
      expect(await box.bash("yes | retryctl run -q $QUICK fails 2 1 'head -1'", { env })).toMatchObject({
        status: 0,
        stdout: 'y\n',
        stderr: '',
      });
    });

    test('-n leaves it alone', async ({ box }) => {
      expect(await box.prints('echo mine | { retryctl run $QUICK -n wc -c; cat; }', { env })).toBe('0\nmine');
    });

    test('past --max-buffer it flows through whole, and the attempt is the last', async ({ box }) => {
      const result = await box.bash(
        "head -c 3000000 /dev/zero | retryctl run $QUICK --max-buffer 1MB --events events fails 9 3 'wc -c'",
        { env },
      );
      expect(result).toMatchObject({ status: 3, stdout: '3000000\n', stderr: expect.stringContaining('--max-buffer') });
      expect(box.events()).toMatchObject([{ stop: 'buffer-exceeded' }]);
    });

    test('a terminal is inherited', async ({ box }) => {
      expect((await box.terminal('retryctl run $QUICK --shell "test -t 0 && test -t 1"', { env }).done).status).toBe(0);
    });
  });

  describe('stdout', () => {
    test('only the last attempt is delivered, and the first drop is reported', async ({ box }) => {
      const { stdout, stderr } = await box.bash('retryctl run $QUICK fails 9 | cat', { env });
      expect(stdout).toBe('try 4\n');
      expect(stderr.match(/dropped.*--stdout live|^try \d/gm)).toEqual([
        "dropped 6 bytes of the failed attempt's stdout; --stdout live",
      ]);
    });

    test.for([
      ['fails 1 2>&1', 'try 1\ntry 2'],
      ['--stdout live fails 1', 'try 1\ntry 2'],
      ['--stdout hold fails 1 2>&1', 'try 2'],
      ['--failed-stdout kept fails 2; stat -c %a kept; cat kept', 'try 3\n600\ntry 1\ntry 2'],
    ])('%s', async ([rest, printed], { box }) => {
      expect(await box.prints(`retryctl run -q $QUICK ${rest}`, { env })).toBe(printed);
    });

    test('the command can open its streams by name', async ({ box }) => {
      const command = 'sleep 0.1; cat /dev/stdin; echo b >/dev/stdout; echo c; echo d >/dev/stderr';
      expect(
        await box.bash(`echo a | retryctl run $QUICK --stop-on-output x --shell '${command}'`, { env }),
      ).toMatchObject({ stdout: 'a\nb\nc\n', stderr: 'd\n' });
    });

    test.for([
      ['--max-buffer', 'retryctl run --max-buffer 5MB', 'passed --max-buffer'],
      ['a full temporary disk', 'ulimit -f 1000; retryctl run', 'file too large'],
      ['no usable temporary folder', 'TMPDIR=/proc retryctl run', 'TMPDIR'],
    ])('%s loses nothing', async ([, start, cause], { box }) => {
      const { stdout, stderr } = await box.bash(
        `head -c 16000000 /dev/urandom >data; (${start} $QUICK fails 9 1 'cat data') | cmp - data && cat calls`,
        { env },
      );
      expect([stdout, stderr]).toEqual(['1\n', expect.stringContaining(cause)]);
    });

    test.for(['--stdout live', '--stdout live --stop-on-output x', '--max-buffer 1MB -q'])(
      'a reader that leaves ends it quietly: %s',
      async (flags, { box }) => {
        expect(
          await box.bash(`retryctl run $QUICK ${flags} fails 9 1 'exec yes' | head -1; cat calls`, { env }),
        ).toMatchObject({ stdout: 'y\n1\n', stderr: '' });
      },
    );

    test('a reader that leaves during delivery is no failure', async ({ box }) => {
      expect(await box.bash('set -o pipefail; retryctl run $QUICK seq 999999 | head -1', { env })).toMatchObject({
        status: 0,
        stdout: '1\n',
        stderr: '',
      });
    });

    test('held output reaches a file whole, at its end or its offset', async ({ box }) => {
      const send = 'retryctl run $QUICK cat data';
      const script = `head -c 9000001 /dev/urandom >data; { echo a; ${send}; echo b; } >out; ${send} >>out; cmp out <(echo a; cat data; echo b; cat data)`;
      expect(await box.bash(script, { env })).toMatchObject({ status: 0, stdout: '' });
    });

    test.for(['0', '1'])(
      'runs that share an open file lose nothing, with UV_USE_IO_URING=%s',
      async (ring, { box }) => {
        const script = `seq 4 | UV_USE_IO_URING=${ring} xargs -P4 -I{} retryctl -- head -c 60000000 /dev/zero >out; wc -c <out`;
        expect(await box.prints(script, { env })).toBe('240000000');
      },
    );

    test('any other write error is one', async ({ box }) => {
      expect((await box.bash('retryctl run $QUICK echo a >/dev/full', { env })).status).toBe(125);
    });

    test('a slow reader on a non-blocking pipe gets everything', async ({ box }) => {
      const unblock = "perl -MFcntl -e 'fcntl(STDOUT, F_SETFL, O_NONBLOCK)'";
      expect(
        await box.prints(`{ ${unblock}; retryctl run $QUICK head -c 6000000 /dev/zero; } | { sleep 0.3; wc -c; }`, {
          env,
        }),
      ).toBe('6000000');
    });

    test('what attempts leave in the background lives on and can write, but only the last is heard', async ({
      box,
    }) => {
      const server = '{ until [[ -e go ]]; do sleep 0.02; done; echo late $try && echo $try >>wrote; } &';
      const run = box.start('retryctl', ['run', '-q', ...QUICK, 'fails', '1', '1', `${server} echo early $try`], {
        env,
      });
      await until(() => run.child.exitCode === 0);
      box.write({ go: '' });
      expect((await run.done).stdout).toBe('early 2\nlate 2\n');
      await until(() => box.lines('wrote').length === 2);
    });

    test('SIGKILL leaves no file', async ({ box }) => {
      const run = box.start(
        'retryctl',
        ['run', ...QUICK, '--shell', 'head -c 9000000 /dev/zero; echo >written; exec sleep 99 2>&-'],
        { env },
      );
      await box.firstLine('written');
      run.child.kill('SIGKILL');
      await run.done;
      expect(box.files(box.env.TMPDIR)).toEqual([]);
    });

    test.for(['<&-', '>&-', '2>&-', '<&- >&- 2>&-', '2>/dev/full'])(
      'it works with %s',
      async (redirection, { box }) => {
        expect(
          await box.prints(`retryctl run $QUICK fails 1 1 true ${redirection}; echo $? $(cat calls)`, { env }),
        ).toBe('0 1 2');
      },
    );
  });

  describe('processes', () => {
    const TREE = `(sleep 99 & echo $! >>pids); setsid sleep 99 & echo $! >>pids; env -i sleep 99 & echo $! >>pids; echo $$ >>pids; echo >ready; ${AN_HOUR_PASSES}; wait`;
    const skipping = { env: { ...env, ...SKIPPING_TIME } };

    test('a deadline ends all that the attempt started before the next one starts', async ({ box }) => {
      const script = `if ((try == 1)); then ${TREE}; else for pid in $(cat pids); do ps -o stat= -p $pid | grep -v Z; done; echo checked; fi`;
      const args = [
        'run',
        ...QUICK,
        '--attempt-deadline',
        '1h',
        '--retry-on',
        '9',
        '--events',
        'events',
        'fails',
        '1',
        '1',
        script,
      ];
      expect((await box.retryctl(args, skipping)).stdout).toBe('checked\n');
      expect(box.events()[0].outcome).toBe('timeout');
    });

    test('--timeout kills what ignores SIGTERM', async ({ box }) => {
      const args = [
        'run',
        ...QUICK,
        '--timeout',
        '1h',
        '--kill-after',
        '0.1s',
        '--events',
        'events',
        '--shell',
        `trap '' TERM; ${TREE}`,
      ];
      expect((await box.retryctl(args, skipping)).status).toBe(124);
      expect(box.events()).toMatchObject([{ stop: 'timeout' }]);
      expect(box.lines('pids').filter(isRunning)).toEqual([]);
    });

    test.for(['SIGINT', 'SIGTERM', 'SIGHUP'])(
      '%s reaches the command, whose output is then delivered',
      async (signal, { box }) => {
        const script = `trap 'echo cleaned up; kill $(head -3 pids); exit 1' ${signal}; echo working; ${TREE}`;
        const run = box.start(
          'retryctl',
          ['run', ...QUICK, '--kill-after', '1h', '--events', 'events', '--shell', script],
          { env },
        );
        await box.firstLine('ready');
        run.child.kill(signal);
        expect(await run.done).toMatchObject({ signal, stdout: 'working\ncleaned up\n' });
        expect(box.events()).toMatchObject([{ stop: 'interrupted' }]);
        expect(box.lines('pids').filter(isRunning)).toEqual([]);
      },
    );

    test('a signal ends a wait, and a hook', async ({ box }) => {
      const args = 'run --max-retry-attempts 1 --min-backoff 1h --before-retry'.split(' ');
      const run = box.start('retryctl', [...args, 'echo $$ >hook; sleep 99', 'fails', '9'], { env });
      const hook = await box.firstLine('hook');
      run.child.kill('SIGTERM');
      expect(await run.done).toMatchObject({ signal: 'SIGTERM', stdout: 'try 1\n' });
      expect(isRunning(hook)).toBe(false);
    });

    test("an earlier attempt's server outlives a later attempt's deadline", async ({ box }) => {
      const script = `if ((try == 1)); then sleep 99 &>/dev/null & echo $! >server; else ${AN_HOUR_PASSES}; sleep 99; fi`;
      await box.retryctl(
        ['run', ...QUICK, '--attempt-deadline', '1h', '--stop-on', 'timeout', 'fails', '9', '1', script],
        skipping,
      );
      expect([box.lines('calls'), isRunning(box.lines('server')[0])]).toEqual([['1', '2'], true]);
    });

    test('a prompt on the terminal works under a deadline', async ({ box }) => {
      const terminal = box.terminal(
        `echo | retryctl run $QUICK --attempt-deadline 1h --shell 'read -rp Name? x </dev/tty; echo "<$x>"' | cat`,
        { env },
      );
      await terminal.shows('Name?');
      terminal.type('Ada\r');
      expect((await terminal.done).stdout).toContain('<Ada>');
    });

    const COUNTER = `process.on('SIGINT', () => { fs.appendFileSync('count', 'x'); setTimeout(process.exit, 400, 1); });
      setTimeout(() => console.log('ready', process.ppid, '.'), 100); setInterval(() => {}, 1000);`;

    test('Ctrl-C reaches the command once, and stops the calling loop', async ({ box }) => {
      box.write({ 'counter.cjs': `const fs = require('fs'); ${COUNTER}` });
      const terminal = box.terminal('for i in 1 2; do retryctl run $QUICK node counter.cjs; done', { env });
      await terminal.shows(' .');
      terminal.type('\x03');
      await terminal.done;
      expect(box.read('count')).toBe('x');
    });

    test('so does a SIGINT aimed at retryctl alone, even on a terminal', async ({ box }) => {
      box.write({ 'counter.cjs': `const fs = require('fs'); ${COUNTER}` });
      const terminal = box.terminal('NO_COLOR=1 retryctl run $QUICK --kill-after 1h node counter.cjs', { env });
      await terminal.shows(' .');
      process.kill(Number(/ready (\d+)/.exec(terminal.output.stdout)[1]), 'SIGINT');
      await terminal.done;
      expect(box.read('count')).toBe('x');
    });
  });
});

describe.concurrent('on Linux', () => {
  test("a command that never reads stdin leaves a loop's lines alone", async ({ box }) => {
    const script = `{ echo a; sleep 0.2; echo b; echo c; } | while read -r x; do retryctl run $QUICK fails 1 1 "sleep 0.05; echo $x"; done`;
    expect(await box.prints(script)).toBe('a\nb\nc');
  });

  test('so it does when stdin is a socket', async ({ box }) => {
    const { stdout } = await box.start('bash', ['--norc', '-c', 'retryctl run $QUICK sleep 0.05; cat'], {
      input: 'mine',
    }).done;
    expect(stdout).toBe('mine');
  });

  test('a command that reads one line takes just that', async ({ box }) => {
    expect(await box.prints(`seq 3 | { retryctl run $QUICK fails 1 1 'read -r x; echo "<$x>"'; cat; }`)).toBe(
      '<1>\n2\n3',
    );
  });

  test('the portable way warns of input that nothing read', async ({ box }) => {
    const { stderr } = await box.bash(
      `seq 3 | RETRYCTL_PORTABLE=1 retryctl run -q $QUICK --shell 'until read -t 0; do sleep 0.02; done'`,
    );
    expect(stderr).toBe(
      'retryctl: warning: took 6 bytes from stdin that the command never read; -n leaves stdin alone\n',
    );
  });

  test('a command that fails in its own way when its reader leaves is not run again', async ({ box }) => {
    const script = `retryctl run $QUICK --stdout live fails 9 1 'trap "" PIPE; yes 2>/dev/null' | head -1; cat calls`;
    expect(await box.bash(script)).toMatchObject({ stdout: 'y\n1\n', stderr: '' });
  });

  test('other descriptors are passed on, and <(command) is replayed', async ({ box }) => {
    expect(
      await box.prints(`retryctl run $QUICK fails 1 1 'cat $4 $5; echo $try >&3' <(echo a) <(echo b) 3>log; cat log`),
    ).toBe('a\nb\n1\n2');
  });

  test('an orphan that has wiped its environment is ended too', async ({ box }) => {
    const run = box.start('retryctl', [
      'run',
      ...QUICK,
      '--shell',
      '(env -i setsid sleep 99 & echo $! >orphan); echo >ready; sleep 99',
    ]);
    await box.firstLine('ready');
    run.child.kill('SIGTERM');
    await run.done;
    expect(isRunning(box.lines('orphan')[0])).toBe(false);
  });

  test('orphans that end leave no zombies', async ({ box }) => {
    const script =
      'for i in {1..20}; do (true &); done; until [[ $(ps -o comm= --ppid $PPID | grep -vcx cat) == 1 ]]; do sleep 0.02; done; echo clear';
    expect((await box.retryctl(['run', ...QUICK, '--shell', script])).stdout).toBe('clear\n');
  });

  test('a background job that is deaf to SIGINT does not hold up the end', async ({ box }) => {
    const run = box.start('retryctl', [
      'run',
      '--kill-after',
      '1h',
      '--shell',
      `(trap '' INT; echo >ready; exec sleep 999) & wait`,
    ]);
    await box.firstLine('ready');
    run.child.kill('SIGINT');
    expect((await run.done).signal).toBe('SIGINT');
  });

  test('a signal ends it even when its reader has stalled', async ({ box }) => {
    const script = `mkfifo out; sleep 999 <out >/dev/null 2>&1 & retryctl run $QUICK --max-buffer 1kB --shell 'echo $PPID >pid; yes' >out; echo $?`;
    const printed = box.prints(script);
    process.kill(Number(await box.firstLine('pid')), 'SIGTERM');
    expect(await printed).toBe('143');
  });
});
