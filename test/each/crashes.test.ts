// Batches are ended at random moments, and run again until they exit 0.
import { createHash } from 'node:crypto';
import { describe, expect } from 'vitest';
import { FACTOR } from '../support/fuzz-factor.ts';
import { serve } from '../support/http-servers.ts';
import { processesIn, test, until } from '../support/sandbox.ts';

const JOBS = 4;
const ITEMS = Array.from({ length: 150 }, (_, index) => `item-${index % 140}`);
const replyTo = (item) => `${item} `.repeat(item.endsWith('7') ? 5000 : 9);

/** `calls` gives how often the work has begun. */
async function crashUntilDone(box, seed, words, calls) {
  box.write({ items: `${ITEMS.join('\n')}\n` });
  const endings = [];
  for (let round = 0; ; round += 1) {
    const [kind, amount] = createHash('sha256').update(`${seed} ${round}`).digest();
    const ending = ['SIGKILL', 'SIGTERM', 'full disk'][(kind + round) % 3];
    const limit = ending === 'full disk' ? Math.ceil(box.read('out').length / 1024) + (amount % 90) : 'unlimited';
    const due = calls() + (amount % 40);
    const run = box.start('bash', ['-c', `ulimit -Sf ${limit}; exec retryctl ${words} <items 2>/dev/null`]);
    await until(() => run.child.exitCode !== null || (ending !== 'full disk' && calls() >= due));
    run.child.kill(ending === 'SIGKILL' ? ending : 'SIGTERM');
    const { status, signal } = await run.done;
    await until(() => processesIn(box).length === 0);
    if (status === 0) return endings;
    expect(signal ?? status).toBe(ending === 'full disk' ? 125 : ending);
    endings.push(ending);
  }
}

function expectEachOnce(box) {
  const records = box
    .lines('out')
    .map((line) => JSON.parse(line))
    .filter(({ ok }) => ok);
  expect(records.toSorted((a, b) => a.line - b.line).map(({ item }) => item)).toEqual(ITEMS);
  expect(records.filter(({ item, text }) => text !== replyTo(item))).toEqual([]);
}

describe.concurrent.for(Array.from({ length: 4 * FACTOR }, (_, seed) => seed))('seed %i', (seed) => {
  const flags = `--each -j ${JOBS} --tries 1 --results out`;

  test('commands', async ({ box }) => {
    const script = 'ulimit -Sf unlimited; echo $1 >>calls; n=9; [[ $1 != *7 ]] || n=5000; printf "$1 %.0s" $(seq $n)';
    const calls = () => box.lines('calls').length;
    const endings = await crashUntilDone(box, seed, `${flags} --shell '${script}'`, calls);
    expectEachOnce(box);
    expect(endings.length).toBeGreaterThan(1);
    expect(calls() - ITEMS.length).toBeLessThanOrEqual(JOBS * endings.length);
  });

  test('POSTs', async ({ box, defer }) => {
    const { url, requests } = defer(
      await serve([(response, _, body) => setTimeout(() => response.end(replyTo(String(body))), 3)]),
    );
    const endings = await crashUntilDone(box, seed, `http ${flags} -d @- ${url}`, () => requests.length);
    expectEachOnce(box);
    const whole = requests.filter(({ body }) => body.length > 0);
    const itemsByKey = new Map(whole.map(({ headers, body }) => [headers['idempotency-key'], String(body)]));
    expect([...itemsByKey.values()].map(String).toSorted()).toEqual(ITEMS.toSorted());
    // SIGTERM lets a POST finish.
    expect(requests.length - ITEMS.length).toBeLessThanOrEqual(
      JOBS * endings.filter((each) => each !== 'SIGTERM').length,
    );
  });
});
