import { describe, expect } from 'vitest';
import { QUICK, test } from '../support/sandbox.ts';

describe.concurrent.for([
  ['with system calls', {}],
  ['the portable way', { RETRYCTL_PORTABLE: '1' }],
])('%s', ([, env]) => {
  test("Node's options and variables are the command's alone", async ({ box }) => {
    box.write({ 'preload.cjs': 'console.log("preloaded")' });
    const script = `NODE_OPTIONS='-r ./preload.cjs' NODE_EXTRA_CA_CERTS=missing retryctl run -- printenv NODE_OPTIONS NODE_EXTRA_CA_CERTS
      retryctl run echo --env-file missing`;
    expect(await box.bash(script, { env })).toMatchObject({
      stdout: '-r ./preload.cjs\nmissing\n--env-file missing\n',
      stderr: '',
    });
  });

  test("a test runner's coverage folder gets nothing of retryctl's", async ({ box }) => {
    const script =
      'NODE_V8_COVERAGE=counts retryctl run -- printenv NODE_V8_COVERAGE; NODE_V8_COVERAGE=counts retryctl plan >/dev/null; ls';
    expect(await box.prints(script, { env })).toBe('counts');
  });

  test('a small thread pool for the command does not hold up output behind input', async ({ box }) => {
    const script = `{ echo a; until [ -s first ]; do sleep 0.02; done; } |
      UV_THREADPOOL_SIZE=1 retryctl --each --shell 'printenv UV_THREADPOOL_SIZE; seq 9999' | { head -1 >first; cat >/dev/null; }`;
    await box.bash(script, { env });
    expect(box.read('first')).toBe('1\n');
  });

  test('nohup protects retryctl and the command', async ({ box }) => {
    const script = 'echo $$ >pid; until [ -e go ]; do sleep 0.02; done; echo finished';
    const run = box.start('nohup', ['retryctl', 'run', ...QUICK, 'sh', '-c', script], { env, input: '' });
    await box.firstLine('pid');
    process.kill(-run.child.pid, 'SIGHUP');
    box.write({ go: '' });
    expect(await run.done).toMatchObject({ status: 0, stdout: 'finished\n', stderr: '' });
  });

  test('a missing command is reported as such under nohup too', async ({ box }) => {
    const { status, stderr } = await box.bash('nohup retryctl run $QUICK no-such-program', { env });
    expect([status, stderr]).toEqual([127, expect.stringMatching(/^retryctl: cannot run .*export -f.*\n$/)]);
  });

  test('a file on any descriptor is read again, unless it is the log', async ({ box }) => {
    box.write({ data: 'a\n' });
    await box.bash(`retryctl run -q $QUICK fails 2 1 'cat <&7 >&3' 7<data 1<>log 2>&1 3>&1`, { env });
    expect(box.read('log')).toBe('a\na\na\n');
  });

  test('a script without a #! line runs in sh', async ({ box }) => {
    expect(await box.prints(`echo 'echo "ran $1"' >plain; chmod +x plain; retryctl run ./plain 'a b'`, { env })).toBe(
      'ran a b',
    );
  });

  test('130,000 arguments arrive', async ({ box }) => {
    expect(await box.prints(`retryctl run $QUICK sh -c 'echo $#' - $(seq 130000)`, { env })).toBe('130000');
  });

  test('a closed stdout fails what writes to it', async ({ box }) => {
    expect(await box.prints('retryctl run $QUICK /bin/echo a >&-; echo $?; retryctl plan >&-; echo $?', { env })).toBe(
      '1\n125',
    );
  });

  test('terminal modes that the command sets stay set', async ({ box }) => {
    const { stdout } = await box.terminal('retryctl run $QUICK stty -echo; stty', { env }).done;
    expect(stdout).toMatch(/-echo\b/);
  });

  test("the command's status comes through after the terminal has gone", async ({ box }) => {
    const command = `sh -c 'echo >started; while test -t 0; do sleep 0.02; done; exit 7'`;
    box.write({ job: `retryctl run -q ${command}; echo $? >status` });
    await box.terminal('setsid -f sh job 2>log; until [ -e started ]; do sleep 0.02; done', { env }).done;
    expect([await box.firstLine('status'), box.read('log')]).toEqual(['7', '']);
  });

  test('a shared pipe is never made non-blocking', async ({ box }) => {
    const flags = 'grep flags /proc/$shell/fdinfo/0';
    const script = `seq 200000 | { export shell=$BASHPID; ${flags}; retryctl run $QUICK --shell 'cat >/dev/null; ${flags}'; ${flags}; }`;
    expect(await box.prints(script, { env })).toMatch(/^(flags:.*)\n\1\n\1$/);
  });
});

describe.concurrent('on Linux', () => {
  test('make keeps its jobserver', async ({ box }) => {
    box.write({ Makefile: 'top:\n\t+@retryctl run $$QUICK $(MAKE) -s inner\ninner:\n\t@echo built\n' });
    expect(await box.bash('make -s -j3')).toMatchObject({ stdout: 'built\n', stderr: '' });
  });

  test('a script and the hook get exported functions and raw bytes', async ({ box }) => {
    const script = `f() { od -An -tx1 <<<$1; }; export -f f
      retryctl run -q $QUICK --before-retry 'f a' --shell $'f \\xe9; fails 1 1 true'`;
    expect(await box.bash(script)).toMatchObject({ stdout: ' e9 0a\n', stderr: ' 61 0a\n' });
  });

  test('bytes that are not text are refused in a flag, and on the portable path', async ({ box }) => {
    const script = `retryctl run --events $'\\xe9' true; echo $?; RETRYCTL_PORTABLE=1 retryctl run echo $'\\xe9'; echo $?`;
    expect([await box.prints(script), box.files()]).toEqual(['2\n2', []]);
  });

  test('an environment too large to note still reaches the command', async ({ box }) => {
    const script = `for i in {1..10}; do export V$i=$(printf %0100000d 0); done; NODE_OPTIONS=x retryctl run env | grep -cE '^(V[0-9]+=0|NODE_OPTIONS=x|RETRYCTL_GIVEN)'`;
    expect(await box.prints(script)).toBe('11');
  });

  test('without the launcher, descriptors and variables still pass', async ({ box }) => {
    const script = `env a.b=1 node "$(command -v retryctl)" run $QUICK perl -e 'open(F, ">&4"); print F $ENV{"a.b"}' 3>&1 4>&1 | cat`;
    expect(await box.prints(script)).toBe('1');
  });

  test("the launcher is not changed by the caller's shell options", async ({ box }) => {
    const script =
      'SECRET=hidden env SHELLOPTS=errexit:nounset:noglob:xtrace bash "$(command -v retryctl)" run $QUICK printenv SECRET';
    const { stdout, stderr } = await box.bash(script);
    expect([stdout, stderr.includes('RETRYCTL_GIVEN')]).toEqual(['hidden\n', false]);
  });
});
