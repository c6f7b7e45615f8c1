import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { median } from './measure.mjs';

async function lateness(bench, retries, wait) {
  const flags = `--profile local --max-retry-attempts ${retries} --min-backoff ${wait} --max-backoff ${wait}`;
  await bench.time(`rm -f events; ! retryctl run ${flags} --events events -- false`);
  const events = readFileSync(join(bench.cwd, 'events'), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const late = events.slice(1).map(({ at }, i) => 1000 * (at - events[i].at - events[i].duration - events[i].wait));
  bench.report(
    `median lateness of ${retries} waits of ${wait}`,
    median(late),
    ' ms',
    `least ${Math.min(...late).toFixed(2)} ms`,
  );
}

async function idleTime(bench) {
  const args = ['run', '--max-retry-attempts', '1', '--min-backoff', '1h', '--', 'false'];
  const child = spawn('retryctl', args, { env: bench.env, stdio: 'ignore' });
  const nanosecondsRun = () => Number(readFileSync(`/proc/${child.pid}/schedstat`, 'utf8').split(' ')[0]);
  // V8 collects its start-up garbage two or three times in the first half minute.
  await sleep(35_000);
  const before = nanosecondsRun();
  await sleep(10_000);
  bench.report('CPU time in 10s of waiting', (nanosecondsRun() - before) / 1e6, ' ms');
  child.kill();
  await once(child, 'exit');
}

export async function waits(bench) {
  await lateness(bench, 200, '25ms');
  await lateness(bench, 5, '3s');
  if (process.platform === 'linux') await idleTime(bench);
}
