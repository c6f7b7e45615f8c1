import { describe, expect } from 'vitest';
import {
  AN_HOUR_PASSES,
  CLOSE_OTHER_DESCRIPTORS,
  isRunning,
  refusal,
  ROOT,
  SKIPPING_TIME,
  test,
  until,
} from '../support/sandbox.ts';

const EACH = 'retryctl --each --delay 1ms';
/** Waits for a file that another item makes. */
const AWAIT = (file) => `until [ -e ${file} ]; do sleep 0.01; done`;

describe.concurrent.for([
  ['Linux', {}],
  ['the portable path', { RETRYCTL_PORTABLE: '1' }],
])('run --each, on %s', ([, env]) => {
  test('retries each item by itself, and keeps the order of the input', async ({ box }) => {
    const script = `[ $1 != 1 ] || ${AWAIT('3.3')}; touch $1.$RETRYCTL_ATTEMPT; echo $1 on $RETRYCTL_ATTEMPT; [ $RETRYCTL_ATTEMPT = $1 ]`;
    const { status, stdout } = await box.bash(`seq 3 | ${EACH} -j 2 --tries 3 --shell '${script}'`, { env });
    expect([status, stdout]).toEqual([0, '1 on 1\n2 on 2\n3 on 3\n']);
  });

  test('a signal ends the commands, delivers what succeeded, and lists all the rest of a file', async ({ box }) => {
    const script =
      '[ $1 != 2 ] || { echo $$ >pid; exec sleep 999; }; [ $1 != 4 ] || { echo >ready; exec sleep 999; }; echo $1';
    const run = box.bash(
      `seq 30000 >items; echo $$ >self; exec ${EACH} -j 2 --failed-items again --shell '${script}' <items`,
      { env },
    );
    await box.firstLine('ready');
    process.kill(Number(await box.firstLine('self')), 'SIGTERM');
    const { signal, stdout, stderr } = await run;
    expect([signal, stdout, isRunning(await box.firstLine('pid'))]).toEqual(['SIGTERM', '1\n3\n', false]);
    expect(box.lines('again').toSorted((a, b) => a - b)).toEqual(
      box.lines('items').filter((n) => n !== '1' && n !== '3'),
    );
    expect(stderr).toBe('retryctl: stopped early: 2 succeeded and 29,998 did not finish; again lists 29,998 items\n');
  });

  test('an endless input ends quietly with its reader', async ({ box }) => {
    const result = await box.bash(`yes | ${EACH} -j 2 -- echo | head -2; echo \${PIPESTATUS[1]}`, { env });
    expect(result).toMatchObject({ stdout: 'y\ny\n0\n', stderr: '' });
  });

  test('quick commands do not hold up the output of earlier ones', async ({ box }) => {
    const script = '[ $1 != 100 ] || cp out seen; echo $1';
    await box.bash(`seq 100 | ${EACH} -j 2 --shell '${script}' | cat >out`, { env });
    expect(box.lines('seen').length).toBeGreaterThan(20);
  });

  test('a low limit on open files lowers the jobs, and fails no item', async ({ box }) => {
    const script = `[ $1 != 1 ] || ${AWAIT('last')}; head -c 20000 /dev/zero; [ $1 != 100 ] || touch last`;
    const { stdout, stderr } = await box.bash(
      `${CLOSE_OTHER_DESCRIPTORS}; ulimit -n 80; seq 100 | ${EACH} --tries 1 -j 99 --shell '${script}' | wc -c`,
      { env },
    );
    expect(stdout).toBe('2000000\n');
    expect(stderr).toMatch(/^retryctl: running 7 at once, not 99, because of the limit of 80 open files; .*\n$/);
  });
});

describe.concurrent('an item', () => {
  test.for([
    [
      String.raw`printf 'a b\r\n\n\r\n$(touch ran); "c"\n-n' | ${EACH} -- printf '[%s]'`,
      '[a b][$(touch ran); "c"][-n]',
    ],
    [String.raw`echo '$& {} $1' | ${EACH} -- printf '[%s]' x{}y{} {}`, '[x$& {} $1y$& {} $1][$& {} $1]'],
    [String.raw`echo 'a; b' | ${EACH} --shell 'printf "{}[%s]" "$@"'`, '{}[a; b]'],
    [String.raw`printf 'a\nb\r\0\0c' | ${EACH} -0 -- printf '[%s]'`, '[a\nb\r][c]'],
    [String.raw`printf '\xef\xbb\xbfa\n\xef\xbb\xbfé\n' | ${EACH} -- printf '[%s]'`, '[a][é]'],
    [String.raw`printf 'a\xff\xc3\xa9\n' | ${EACH} -- printf %s x{} | od -An -tx1`, '78 61 ff c3 a9'],
    [`echo a | ${EACH} --shell 'cat; echo "$1"'`, 'a'],
    [`echo pwd | ${EACH} -- {} | grep -c /work`, '1'],
    [`echo a | RETRYCTL_ATTEMPT=7 ${EACH} --shell 'env | grep ^RETRYCTL_ATTEMPT'`, 'RETRYCTL_ATTEMPT=1'],
  ])('stays text: %s', async ([script, expected], { box }) => {
    expect([await box.prints(script), box.files()]).toEqual([expected, []]);
  });

  test('that cannot be an argument fails alone', async ({ box }) => {
    box.write({ items: `a\0b\n${'x'.repeat(200_000)}\nc\n` });
    const { status, stdout, stderr } = await box.bash(`${EACH} --failed-items again -- echo <items`);
    expect([status, stdout, box.lines('again')]).toEqual([123, 'c\n', box.lines('items').slice(0, 2)]);
    expect(stderr).toMatch(
      /a\\u0000b: not sent: an argument cannot hold NUL; .* add -0\n.*x…x+: .*argument list too long/,
    );
  });

  test('is named in messages and events, and given to the hook', async ({ box }) => {
    const hook = `--before-retry 'printf "hook $1"'`;
    const { stderr } = await box.bash(
      `printf 'a\\033b\\n' | ${EACH} --tries 2 --label job --events events ${hook} -- false`,
    );
    expect(stderr).toMatch(
      /^retryctl: \[job] line 1: a\\u001bb: attempt 1 of 2 failed .*\nhook a.b\n.*\n.* 1 of 1 item failed \(1 with exit 1\); .*\n$/,
    );
    expect(box.events().map(({ item, label, attempt }) => [item, label, attempt])).toEqual([
      ['a\x1Bb', 'job', 1],
      ['a\x1Bb', 'job', 2],
    ]);
  });

  test('has jitter of its own, even with a seed', async ({ box }) => {
    await box.bash(`seq 5 | ${EACH} --tries 2 --jitter full --seed 1 --events events -- false`);
    expect(new Set(box.events().flatMap(({ wait }) => wait ?? [])).size).toBe(5);
  });

  test('is begun as soon as its line has come, and its output does not wait for the next', async ({ box }) => {
    const run = box.start('retryctl', ['--each', '--', 'echo']);
    run.child.stdin.write('a\nb');
    await until(() => run.output.stdout === 'a\n');
    run.child.stdin.end('c\n');
    expect(await run.done).toMatchObject({ status: 0, stdout: 'a\nbc\n' });
  });
});

describe.concurrent('output', () => {
  test('does not wait for earlier items with --unordered', async ({ box }) => {
    const script = '[ $1 = 2 ] || until [ -s out ]; do sleep 0.01; done; echo $1';
    expect(await box.prints(`seq 2 | ${EACH} -j 2 --unordered --shell '${script}' >out; cat out`)).toBe('2\n1');
  });

  test("of failed attempts is dropped, the last one's too, unless it is kept or would be live", async ({ box }) => {
    const run = (flags) => box.prints(`seq 2 | ${EACH} -q --tries 2 ${flags} --shell 'echo $1; [ $1 = 2 ]' | sort`);
    expect([await run(''), await run('--failed-stdout kept'), box.read('kept')]).toEqual(['2', '2', '1\n1\n']);
    expect([await run('--stdout live'), await run('2>&1')]).toEqual([
      '1\n1\n2',
      expect.stringMatching(/^1\n1\n2\nretryctl: /),
    ]);
  });

  test('and a long line of stderr loses nothing where no temporary file can be made', async ({ box }) => {
    const script = `echo a | TMPDIR=/proc ${EACH} --shell 'seq -s, 99999 >&2' 2>&1 >/dev/null | cksum`;
    expect(await box.prints(script)).toBe(await box.prints('seq -s, 99999 | cksum'));
  });

  test('and lines of stderr are never torn, even on one stream', async ({ box }) => {
    const script =
      'for i in 1 2 3; do printf %070000d 0 | tr 0 $1 >&2; echo >&2; done; printf end >&2; yes $1$1 | head -c 300000';
    const { stdout } = await box.bash(`seq 9 | ${EACH} -j 9 --shell '${script} || :' 2>&1 | uniq -c`);
    const lines = stdout.trim().split(/\n */);
    expect(lines.filter((line) => !/^(100000 (\d)\2|[123] (\d)\3{69999}|\d end)$/.test(line))).toEqual([]);
    expect(
      lines
        .filter((line) => line.startsWith('100000'))
        .map((line) => line.at(-1))
        .join(''),
    ).toBe('123456789');
  });

  test('that waits its turn comes out whole, in little memory', async ({ box }) => {
    const script = `[ $1 != 1 ] || ${AWAIT('last')}; [ $1 != 150 ] || { grep VmHWM /proc/$PPID/status >peak; touch last; }; tail -c +$1 data`;
    const expected = 'for i in {1..150}; do tail -c +$i data; done';
    const compare = `seq 150 | ${EACH} -j 40 --shell '${script}' | cmp - <(${expected}) && echo same`;
    expect(await box.prints(`head -c 1500000 /dev/urandom >data; ${compare}`)).toBe('same');
    expect(Number(/(\d+) kB/.exec(box.read('peak'))[1])).toBeLessThan(150_000);
  });

  test.for(['TMPDIR=/proc', 'ulimit -f 2000;'])(
    'waits in memory, and holds back later items, with %s',
    async (fault, { box }) => {
      const script = `[ $1 != 1 ] || { ${AWAIT('9')}; sleep 0.5; ls | wc -l >begun; }; touch $1; tail -c +$1 data`;
      const compare = `seq 40 | (${fault} ${EACH} -j 2 --shell '${script}') | cmp - <(for i in {1..40}; do tail -c +$i data; done)`;
      expect(await box.bash(`head -c 2000000 /dev/urandom >data; ${compare}`)).toMatchObject({ status: 0, stderr: '' });
      expect(Number(box.read('begun'))).toBeLessThan(16);
    },
  );

  test('past --max-buffer fails its item', async ({ box }) => {
    const { status, stdout, stderr } = await box.bash(`printf '5\\n99\\n' | ${EACH} --max-buffer 20 -- seq`);
    expect([status, stdout]).toEqual([123, '1\n2\n3\n4\n5\n']);
    expect(stderr).toContain('99: its stdout cannot be held, as it passed --max-buffer');
  });

  test('of a process that is left running is waited for on stdout, but not on stderr', async ({ box }) => {
    const late = `exec > >(sleep 0.3; sort); (${AWAIT('ended')}; echo late) >&2 &`;
    const result = await box.bash(`echo a | ${EACH} --shell '${late} seq 99999' | wc -l; touch ended`);
    expect(result).toMatchObject({ stdout: '99999\n', stderr: 'late\n' });
  });

  test('that stays open is explained, and a signal then leaves its item unfinished', async ({ box }) => {
    box.write({
      'quick.cjs': 'const real = setTimeout; setTimeout = (f, ms, ...rest) => real(f, Math.min(ms, 50), ...rest);',
    });
    const flags = ['--each', '--failed-items', 'again', '--shell', 'sleep 999 & echo $! >pid; echo part'];
    const preload = ['-r', './quick.cjs', '-r', `${ROOT}/test/support/skipping-time/clock.cjs`];
    const run = box.start('node', [...preload, `${ROOT}/bin/retryctl.js`, ...flags], { input: 'a\n' });
    const pid = await box.firstLine('pid');
    await until(
      () => box.write({ hours: `${box.read('hours')}\n` }) ?? run.output.stderr.includes(`process ${pid} (sleep)`),
    );
    run.child.kill('SIGTERM');
    expect([(await run.done).stdout, box.lines('again'), isRunning(pid)]).toEqual(['', ['a'], false]);
  });

  test('that is still open at the deadline fails its attempt', async ({ box }) => {
    const script = `(while kill -0 $$; do sleep 0.01; done 2>&-; ${AN_HOUR_PASSES}; sleep 999) & echo part`;
    const run = `echo a | ${EACH} --tries 1 --attempt-deadline 1h --events events --shell '${script}' | cat`;
    expect([await box.prints(run, { env: SKIPPING_TIME }), box.events()]).toMatchObject(['', [{ outcome: 'timeout' }]]);
  });

  test('that cannot be written stops the run, and its items are listed', async ({ box }) => {
    const { status, stderr } = await box.bash(`seq 3 | ${EACH} --failed-items again -- echo >/dev/full`);
    expect([status, box.lines('again').toSorted()]).toEqual([125, ['1', '2', '3']]);
    expect(stderr).toContain('cannot write to stdout: no space left');
  });

  test('has a line of progress on a terminal, which is erased', async ({ box }) => {
    const run = box.terminal(`seq 3 | ${EACH} --shell '[ $1 = 1 ] || ${AWAIT('seen')}; printf $1'`);
    await run.shows('; 1 running, 1 waiting');
    box.write({ seen: '' });
    expect((await run.done).stdout).toMatch(/^1\r\n\r.*\r +\r23$/);
  });
});

describe.concurrent('--failed-items', () => {
  test('can be fed in again', async ({ box }) => {
    const twice = (flags) =>
      `${EACH} ${flags} --tries 1 --failed-items 1 -- false <0; ${EACH} ${flags} --tries 1 --failed-items 2 -- false <1; cmp 0 2 && echo same`;
    expect(await box.prints(String.raw`printf 'a\xff\nb\r\r\n' >0; ${twice('')}`)).toBe('same');
    expect(await box.prints(String.raw`printf 'a\nb\r\0c\0' >0; ${twice('-0')}`)).toBe('same');
  });

  test('replaces the old list, even one that is being piped in, and even if nothing fails', async ({ box }) => {
    const again = (script) => `(sleep 0.2; cat again) | ${EACH} --tries 1 --failed-items again --shell '${script}'`;
    box.write({ again: `${'1'.padEnd(200_000, '\n')}2\n3\n` });
    expect([await box.prints(again('[ $1 != 3 ]; echo $1')), box.read('again')]).toEqual(['1\n2', '3\n']);
    expect([await box.prints(again('echo $1')), box.read('again')]).toEqual(['3', '']);
  });

  test('keeps the old list if a stop leaves some of it unread, and the one before that too', async ({ box }) => {
    const again = `cat again | ${EACH} --failed-items again -- ./missing`;
    const { stderr } = await box.bash(`seq 100000 >again; ${again}; seq 100001 200000 >>again; ${again}`);
    expect(await box.prints('cat again* | sort -u | wc -l')).toBe('200000');
    expect(box.files()).toEqual(['again', 'again.previous', 'again.previous.1']);
    expect(stderr).toContain('is kept as again.previous');
  });

  test('keeps it if Ctrl-C has ended the pipe too, and lists no torn item', async ({ box }) => {
    box.write({ again: 'one\ntwo\n' });
    const run = box.bash(
      `(printf 'one\\ntw'; sleep 999) | ${EACH} --failed-items again --shell 'echo $PPID >pid; sleep 999'`,
    );
    await box.firstLine('pid');
    process.kill(-box.groups[0], 'SIGINT');
    expect((await run).stderr).toContain('in the middle of an item');
    expect([box.read('again'), box.read('again.previous')]).toEqual(['one\n', 'one\ntwo\n']);
  });

  test.for([
    ['SIGKILL', `seq 3 | ${EACH} --tries 1 --failed-items again --shell '[ $1 = 2 ] && kill -9 $PPID'`],
    ['bad input', `echo a | iconv -t UTF-16 | ${EACH} --failed-items again -- true`],
    ['a full disk', `ulimit -f 9; seq 9999 | ${EACH} --failed-items again -- ./missing`],
  ])('is left as it was after %s', async ([, script], { box }) => {
    box.write({ again: 'old\n' });
    expect((await box.bash(script)).status).not.toBe(0);
    expect([box.files(), box.read('again')]).toEqual([['again'], 'old\n']);
  });

  test('lists the items that were open when retryctl crashed', async ({ box }) => {
    box.write({ 'crash.cjs': "process.on('SIGWINCH', () => { throw new Error('crash'); })" });
    const crashing = `node -r ./crash.cjs ${ROOT}/bin/retryctl.js --each --failed-items again`;
    const { status } = await box.bash(
      `seq 4 >items; ${crashing} --shell '[ $1 = 1 ] || { kill -WINCH $PPID; exec sleep 999; }' <items`,
    );
    expect([status, box.lines('again').toSorted()]).toEqual([125, ['2', '3', '4']]);
  });

  test('lists the whole of an item that is too large, which fails by itself', async ({ box }) => {
    const items = `{ echo a; head -c 20M /dev/zero | tr '\\0' x; echo; echo b; }`;
    const { status, stdout, stderr } = await box.bash(`${items} | ${EACH} --failed-items again -- echo`);
    expect([status, stdout, box.read('again') === `${'x'.repeat(20 << 20)}\n`]).toEqual([123, 'a\nb\n', true]);
    expect(stderr).toMatch(/^retryctl: line 2: x+…: not sent: it is longer than 16 MiB/);
  });

  test('leaves the rest of a pipe to its next reader, from the start of an item', async ({ box }) => {
    const stop = `${EACH} --failed-items again --shell 'kill $PPID; sleep 999'`;
    expect(
      await box.prints(`seq 100000 | { ${stop}; cat >rest; }; sort -n again rest | cmp - <(seq 100000) && wc -l <rest`),
    ).toMatch(/^[1-9]\d{4}$/);
  });
});

describe.concurrent('ending', () => {
  test("a deadline ends one item's processes, and no neighbour's", async ({ box }) => {
    // Each leaves a process with no parent and no environment. The first item's is the older one.
    const daemon = '(env -i sleep 999 >&- & echo $! >pid$1); (env -i sleep 999 >&- 2>&- & echo $! >quiet$1)';
    const script = `${daemon}; [ $1 = 2 ] || { until grep -qs succeeded events; do sleep 0.01; done; ${AN_HOUR_PASSES}; sleep 999; }`;
    const items = `echo 1; ${AWAIT('quiet1')}; echo 2`;
    const run = `(${items}) | ${EACH} -j 2 --tries 1 --attempt-deadline 1h --events events --shell '${script}' 2>/dev/null`;
    await box.bash(run, { env: SKIPPING_TIME });
    expect(['pid1', 'pid2', 'quiet2'].map((file) => isRunning(box.lines(file)[0]))).toEqual([false, true, true]);
  });

  test('a command that cannot start ends it all, briefly', async ({ box }) => {
    box.write({ plain: '' });
    for (const [command, status] of [
      ['no-such-command', 127],
      ['./plain', 126],
    ]) {
      const result = await box.bash(`seq 1000 | ${EACH} -j 8 --failed-items again -- ${command}`);
      expect([result.status, result.stderr.split('\n').length, box.lines('again').length]).toEqual([status, 3, 1000]);
    }
  });

  test('a reader that leaves ends the commands that are running', async ({ box }) => {
    const script = `case $1 in 1) ;; 2) ${AWAIT('left')}; ${AWAIT('pid')};; 3) echo $$ >pid; exec sleep 999;; esac; echo $1`;
    const result = await box.bash(
      `seq 3 | ${EACH} -j 3 --failed-items again --shell '${script}' | (head -1; exec <&-; touch left)`,
    );
    expect([result.stdout, result.stderr, box.lines('again').toSorted(), isRunning(box.lines('pid')[0])]).toEqual([
      '1\n',
      '',
      ['2', '3'],
      false,
    ]);
  });

  test('after a signal, a reader that takes nothing is given up', async ({ box }) => {
    const script = 'head -c 200000 /dev/zero; [ $1 = 1 ] || { kill $PPID; sleep 999; }';
    await box.bash(
      `seq 2 | { ${EACH} --failed-items again --shell '${script}'; echo $? >status; } | ${AWAIT('status')}`,
    );
    expect([box.read('status'), box.lines('again').toSorted()]).toEqual(['143\n', ['1', '2']]);
  });

  test('Ctrl-C reaches each command once', async ({ box }) => {
    const script =
      '$SIG{INT} = sub { $n++ }; open F, ">>ready"; select undef, undef, undef, 0.1; print F "\\n"; close F; sleep 1 until $n; select undef, undef, undef, 0.3; print "got $n\\n"';
    box.write({ 'count.pl': script });
    const run = box.terminal(`seq 3 | ${EACH} -j 3 -- perl count.pl`);
    await until(() => box.lines('ready').length === 3);
    run.type('\x03');
    expect((await run.done).stdout.match(/got \d/g)).toEqual(['got 1', 'got 1', 'got 1']);
  });
});

describe.concurrent('messages', () => {
  test.for(['seq 2 >items; exec <items', 'exec < <(seq 2); wait $!'])(
    'a stop after the last item claims no unread input: %s',
    async (input, { box }) => {
      const script = '[ $1 = 1 ] || { kill $PPID; exec sleep 999; }';
      const { stderr } = await box.bash(`${input}; exec ${EACH} --shell '${script}'`);
      expect(stderr).toContain('stopped early: 1 succeeded and 1 did not finish; --failed-items FILE would');
    },
  );

  test.for([
    ['echo {}', true],
    ['echo "$1" {}', false],
    ['echo a', false],
  ])('a script that has {} in place of $1 gets a warning: %s', async ([script, isWarned], { box }) => {
    const { stderr } = await box.bash(`echo a | ${EACH} --shell '${script}'`);
    expect(stderr.includes('write "$1" for the item')).toBe(isWarned);
  });
});

describe.concurrent('bad input', () => {
  test.for([
    [`${EACH} -P4 -- true`, 'write --each --jobs N'],
    ['retryctl http --parallel http://localhost:1', 'write --each --jobs N'],
    [`${EACH} -I{} -- true`, '{} stands for the item without a flag'],
    ['retryctl run -j 2 true', '--jobs has no effect without --each'],
    [`${EACH} -j 0 -- true`, 'use 1 to 10000'],
    [`${EACH} --rate 0 -- true`, 'not a rate'],
    [`${EACH} --schedule '* * * * *' -- true`, '--each cannot be used with --schedule'],
    [`echo '--tries: 2' | ${EACH} --flags-file - -- true`, 'would both read stdin'],
    [`${EACH} --failed-items items -- true <items`, 'it is the input'],
    [`${EACH} --failed-items items -- true >>items`, 'the output goes there too'],
    [`${EACH} --failed-items no/folder -- true`, 'cannot write it'],
    [`${EACH} --failed-items items --tries 0 -- true`, '--tries 0'],
    [`${EACH} -- true <.`, 'cannot read the items from stdin'],
    [`echo a | iconv -t UTF-16 | ${EACH} -- true`, 'stdin is UTF-16'],
    [`printf 'a\\rb\\r' | ${EACH} -- true`, 'end in CR alone'],
    [`${EACH} -- true </dev/zero`, 'longer than 16 MiB'],
    [`ulimit -n 36; ${EACH} -- true`, 'too low for --each'],
  ])('%s', async ([script, message], { box }) => {
    box.write({ items: 'a\n' });
    expect(await box.bash(script)).toSatisfy(refusal(message));
    expect(box.read('items')).toBe('a\n');
  });
});
