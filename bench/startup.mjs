const rounds = 100;
const RUN = ['retryctl', 'run', '--max-retry-attempts', '3', '--', 'true'];
const PLANS = {
  'five retries': '--max-retry-attempts 5',
  '31 billion retries': '--max-retry-attempts 1 --max-retry-duration 365d --min-backoff 1ms --max-backoff 1ms',
  'endless, with jitter': '--profile local --max-retry-attempts unlimited --jitter full',
  'json, 1,000 of 31 billion retries':
    '--max-retry-attempts 1 --max-retry-duration 365d --min-backoff 1ms --max-backoff 1ms --format json',
  'every phase, collapsed':
    '--profile tasks --max-attempts 9000 --min-backoff 0.001s --max-doublings 12 --jitter equal',
  'json, 99 retries': '--profile tasks --format json',
  'csv, 99 retries': '--profile tasks --format csv',
  'delays, 99 retries': '--profile tasks --format delays',
};

const QUESTIONS = {
  'if attempts hang': '--max-retry-attempts 5 --attempt-deadline 30m',
  '`--cover`': '--cover 47m',
  '`--cover`, with a multiplier of 1.01': '--cover 9d --multiplier 1.01 --tries 700 --jitter 10%',
  '`--cover`, as Terraform': '--cover 3d --max-retry-attempts 4 --format terraform',
  '`--clients`, a billion': '--max-retry-attempts 5 --clients 1000000000',
  '`--clients`, endless': '--tries unlimited --clients 10000',
  '`--failure-rate`, with jitter': '--profile tasks --jitter equal --failure-rate 90%',
};

export async function startup(bench) {
  const spawnOnly = [bench.script('spawn.cjs', "require('child_process').spawn('true', { stdio: 'inherit' });")];
  const [ours, floor, immo, retryCli] = await bench.race([RUN, spawnOnly, ['immo', 'true'], ['retry', '--', 'true']], {
    rounds,
  });
  bench.reportRatio('`run -- true` / a Node script that spawns it', ours, floor);
  await bench.compare('the same, with stdin and stdout piped', RUN, spawnOnly, { rounds, input: 'text\n' });
  bench.reportRatio('`run -- true` / immo', ours, immo);
  bench.reportRatio('`run -- true` / retry-cli', ours, retryCli);
  if (await bench.has('/usr/bin/retry', 'Debian')) {
    await bench.compare("`run -- true` / Debian's retry", RUN, ['/usr/bin/retry', 'true'], { rounds });
  }

  for (const [name, flags] of Object.entries(PLANS)) {
    await bench.compare(`\`plan\`, ${name} / that script`, ['retryctl', 'plan', ...flags.split(' ')], spawnOnly, {
      rounds,
    });
  }
  for (const [name, flags] of Object.entries(QUESTIONS)) {
    await bench.compare(`\`plan\`, ${name} / that script`, ['retryctl', 'plan', ...flags.split(' ')], spawnOnly, {
      rounds: 40,
    });
  }
  const scheduled = [
    'retryctl',
    'plan',
    '--max-retry-attempts',
    '5',
    '--schedule',
    '* * * * *',
    '--time-zone',
    'Europe/Berlin',
  ];
  await bench.compare('`plan` with a schedule in a time zone / that script', scheduled, spawnOnly, {
    rounds,
  });
  const others = {
    '`plan --format flags`': 'plan --max-retry-attempts 5 --format flags',
    '`run --each`, one item': 'run --each -- true',
    '`--help`': '--help',
  };
  for (const [name, words] of Object.entries(others)) {
    await bench.compare(`${name} / that script`, ['retryctl', ...words.split(' ')], spawnOnly, {
      rounds: 40,
      input: 'a\n',
    });
  }
  await bench.compare('`completion bash` / that script', ['retryctl', 'completion', 'bash'], spawnOnly, {
    rounds,
  });

  const million = (format) => `retryctl plan --tries 1000001 --limit 1000000 --format ${format}`;
  await bench.compare('a million rows of json / of csv', million('json'), million('csv'), { rounds: 3 });
  const rows = (count) => `MEASURED retryctl plan --profile local --max-retry-attempts ${count} --format csv | cat`;
  bench.report('memory for 1 million rows of csv', await bench.peakMemory(rows(1_000_000)), ' MB');
  bench.report('memory for 10 million rows of csv', await bench.peakMemory(rows(10_000_000)), ' MB');
}
