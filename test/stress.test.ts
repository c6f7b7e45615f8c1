import { once } from 'node:events';
import { constants } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect } from 'vitest';
import { serveRaw } from './support/http-servers.ts';
import { inLanes, processesIn, QUICK, test } from './support/sandbox.ts';
import { FACTOR } from './support/fuzz-factor.ts';

const { SIGINT, SIGTERM, SIGHUP, SIGQUIT } = constants.signals;
const STOP_SIGNALS = [SIGINT, SIGTERM, SIGHUP, SIGQUIT];
/** All but SIGKILL, those that stop a process or do nothing, the two that Node ignores, and the C library's own. */
const FATAL_SIGNALS = Array.from({ length: 64 }, (_, i) => i + 1).filter(
  (signal) => ![9, 13, 17, 18, 19, 20, 21, 22, 23, 25, 28, 32, 33].includes(signal),
);

test('every signal, at random moments, leaves no orphan, no file and no mixed output', async ({ box }) => {
  const delays = fc.sample(fc.noBias(fc.nat(60)), { seed: 8, numRuns: 4 * FATAL_SIGNALS.length * FACTOR });
  // Two attempts fail quickly, and the others start processes that only a signal can end. It is Perl, since a shell
  // puts off SIGINT while it waits.
  const script = String.raw`$| = 1; $n = $ENV{RETRYCTL_ATTEMPT}; print STDERR "\n"; print "$n\n" for 1..3; exit 1 if $n < 3`;
  const results = await inLanes(6, delays, async (delay, index) => {
    const pool = index % 2 ? STOP_SIGNALS : FATAL_SIGNALS;
    const signal = pool[(index >> 1) % pool.length];
    const stops = STOP_SIGNALS.includes(signal);
    // Any other signal is the command's business, and so is what it then leaves behind.
    const work = stops ? `fork or exec '(sleep 999 &); sleep 999 | cat'; sleep` : 'sleep';
    const args = ['run', '-q', ...QUICK, '--before-retry', 'true', 'perl', '-e', `${script}; ${work}`];
    const run = box.start('prlimit', ['--core=0', 'retryctl', ...args], { input: 'x' });
    // One in five is timed from the launch, and the others from the start of the first attempt.
    if (index % 5 > 0) await once(run.child.stderr, 'data');
    await sleep(delay);
    process.kill(run.child.pid, signal);
    if (!stops) await sleep(delay).then(() => run.child.kill('SIGTERM'));
    const ended = await run.done;
    const diedOfIt = !stops || constants.signals[ended.signal] === signal;
    return { signal, diedOfIt, stderr: ended.stderr.trim(), isOneAttempt: /^((\d\n)\2{0,2})?$/.test(ended.stdout) };
  });
  expect(results.filter(({ diedOfIt, stderr, isOneAttempt }) => !diedOfIt || stderr || !isOneAttempt)).toEqual([]);
  expect([processesIn(box), box.files(box.env.TMPDIR)]).toEqual([[], []]);
});

test('50 runs at once keep their data apart, and share one events file', async ({ box }) => {
  const one =
    'seq $i 200000 | retryctl run -q $QUICK --events events fails 1 1 cat | cmp - <(seq $i 200000) && echo same';
  expect(await box.prints(`for i in {1..50}; do ${one} & done | wc -l`)).toBe('50');
  expect([box.events().length, box.files(box.env.TMPDIR)]).toEqual([100, []]);
});

test('2,500 attempts leak no descriptors, listeners or memory', async ({ box }) => {
  // Every attempt uses all three pipes and a deadline. Two of them ask retryctl to measure itself, once its
  // detector has started. A second collection waits for the first to free buffers, which it does on another thread.
  // The first writes enough to need a socket, with which libuv opens one spare descriptor for good.
  box.write({
    'probe.cjs': `const fs = require('fs');
      process.on('SIGWINCH', () => { gc(); gc(); fs.appendFileSync('usage', JSON.stringify({ fds: fs.readdirSync('/proc/self/fd').length, ...process.memoryUsage() }) + '\\n'); fs.writeFileSync('measured', ''); });`,
  });
  const script =
    'read x; echo $x; case $RETRYCTL_ATTEMPT in 1) head -c 1000000 /dev/zero;; 1000|2500) rm -f measured; until ps -o comm= --ppid $PPID | grep -qx cat; do sleep 0.02; done; kill -WINCH $PPID; until [ -e measured ]; do sleep 0.02; done;; esac; exit 1';
  const flags = '--profile local --max-attempts 2500 --min-backoff 0 --attempt-deadline 1h --stop-on-output never -q';
  const { stdout, stderr } = await box.bash(
    `echo in | node --expose-gc -r ./probe.cjs "$(command -v retryctl)" run ${flags} sh -c '${script}'`,
  );
  const [early, late] = box.lines('usage').map((line) => JSON.parse(line));
  expect([stdout, stderr, late.fds]).toEqual(['in\n', '', early.fds]);
  expect(late.heapUsed + late.external - early.heapUsed - early.external).toBeLessThan(1_000_000);
});

test('memory stays flat for large streams, and for a line without end', async ({ box }) => {
  const command = 'cat; grep VmHWM /proc/$PPID/status >peak';
  expect(
    await box.prints(
      `head -c 400M /dev/zero | retryctl run $QUICK --retry-on-output never --shell '${command}' | wc -c`,
    ),
  ).toBe(String(400 << 20));
  expect(Number(/(\d+) kB/.exec(box.read('peak'))[1])).toBeLessThan(150_000);
});

test('garbage from a server is a failure like any other', async ({ box, defer }) => {
  const starts = [
    '',
    'HTTP/1.1 500 No\r\nTransfer-Encoding: chunked\r\n\r\n',
    'HTTP/1.1 500 No\r\nContent-Encoding: gzip\r\n\r\n',
    'HTTP/1.1 101 Up\r\nConnection: upgrade\r\nUpgrade: x\r\n\r\n',
    '\0\0\0\x04\0\0\0\0\0',
  ];
  const replies = fc
    .sample(fc.uint8Array({ minLength: 20, maxLength: 99 }), { seed: 9, numRuns: 20 })
    .map((bytes, i) => Buffer.concat([Buffer.from(starts[i % starts.length]), bytes]));
  const pending = [];
  const { url, address } = defer(await serveRaw((socket) => socket.writableEnded || socket.end(pending.pop())));
  const flags = '-q --profile tasks --max-attempts 20 --min-backoff 0 --events events';
  for (const [command, status] of [
    [`http ${flags} --compressed ${url}`, 56],
    [`http ${flags} --http2 ${url}`, 56],
    [`grpc ${flags} --plaintext ${address} a.B/C`, 78],
  ]) {
    pending.push(...replies);
    expect(await box.retryctl(command)).toMatchObject({ status, stdout: '' });
  }
  expect(box.events()).toHaveLength(60);
});

test('a server that drips bytes is followed to the end, or to the deadline', async ({ box, defer }) => {
  const drip = async (socket) => {
    for (const byte of 'HTTP/1.1 200 OK\r\nContent-Length: 4\r\n\r\nslow') await sleep(5, socket.write(byte));
  };
  expect((await box.retryctl(['http', defer(await serveRaw(drip)).url])).stdout).toBe('slow');
  const dripForever = async (socket) => {
    for (socket.write('HTTP/1.1 200 OK\r\n\r\n'); !socket.destroyed; socket.write('.')) await sleep(5);
  };
  expect(await box.retryctl(['http', '--timeout', '0.5s', defer(await serveRaw(dripForever)).url])).toMatchObject({
    status: 28,
    stdout: '',
  });
});
