import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect } from 'vitest';
import { serve } from '../support/http-servers.ts';
import { inLanes, processesIn, test, until } from '../support/sandbox.ts';

const ITEMS = Array.from({ length: 400 }, (_, index) => String(index + 1));
/** Some fit in memory, and some go to the shared file and fill a pipe. */
const outputOf = (item) => `${item}\n`.repeat(item % 10 ? 3 : 30_000);
/** It fails at first, or always, or leaves a process in the background, depending on the item. */
const SCRIPT = String.raw`
  $n = shift; print STDERR "start "; print "$n\n" x ($n % 10 ? 3 : 30000); print STDERR "$n\n";
  exit 1 if $n % 7 == 0 or $n % 3 == 0 and $ENV{RETRYCTL_ATTEMPT} == 1;
  if ($n % 50 == 0) { fork or exec 'sleep 999 | cat'; sleep }`;

const CASES = fc.sample(
  fc.noBias(
    fc.record({
      delay: fc.nat(150),
      signal: fc.constantFrom('SIGINT', 'SIGTERM', 'SIGHUP'),
      toGroup: fc.boolean(),
      isHttp: fc.boolean(),
      isOrdered: fc.boolean(),
      jobs: fc.integer({ min: 1, max: 8 }),
    }),
  ),
  { seed: 15, numRuns: 48 },
);

test('after a signal at any moment, each item is in one place, with no orphan and no torn output', async ({
  box,
  defer,
}) => {
  const { url } = defer(
    await serve([
      (response, request) => {
        const item = request.url.slice(1);
        if (item % 50) response.writeHead(item % 7 ? 200 : 503).end(outputOf(item));
      },
    ]),
  );
  box.write({ items: `${ITEMS.join('\n')}\n` });
  await inLanes(3, CASES, async ({ delay, signal, toGroup, isHttp, isOrdered, jobs }, index) => {
    const flags = `--each -j ${jobs} --tries 2 --delay 20ms --events events${index} --failed-items again${index} ${isOrdered ? '' : '--unordered'}`;
    const command = isHttp ? `http ${flags} ${url}/{}` : `run ${flags} perl -e "$SCRIPT"`;
    const run = box.start('bash', ['-c', `exec retryctl ${command} <items`], { env: { SCRIPT } });
    await until(() => box.read(`events${index}`));
    await sleep(delay);
    process.kill(toGroup ? -run.child.pid : run.child.pid, signal);
    const { stdout, stderr, signal: diedOf } = await run.done;

    const delivered = stdout.split('\n').filter((item, line, lines) => item && item !== lines[line - 1]);
    const inOrder = (items) => items.toSorted((a, b) => a - b);
    expect(diedOf).toBe(signal);
    expect(stdout === (isOrdered ? inOrder(delivered) : delivered).map(outputOf).join('')).toBe(true);
    expect(inOrder([...delivered, ...box.lines(`again${index}`)])).toEqual(ITEMS);
    expect(
      stderr.split('\n').filter((line) => !/^(start \d*|retryctl: [^\n]*|\d*|… \(shortened\))$/.test(line)),
    ).toEqual([]);
  });
  expect([processesIn(box), box.files(box.env.TMPDIR)]).toEqual([[], []]);
});
