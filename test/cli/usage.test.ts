import { describe, expect } from 'vitest';
import { version } from '../../package.json';
import { SUBCOMMANDS } from '../../src/cli/subcommands.ts';
import { refusal, test } from '../support/sandbox.ts';

describe.concurrent('usage', () => {
  test('--version', async ({ box }) => {
    expect(await box.retryctl('--version')).toMatchObject({ status: 0, stdout: `${version}\n` });
  });

  test.for(SUBCOMMANDS.map(({ name }) => name))(
    'help for %s opens with examples, and fits 80 columns',
    async (name, { box }) => {
      const { stdout } = await box.retryctl(`${name} --help`);
      expect(stdout.split('\n')[2]).toBe('Examples:');
      expect(stdout.split('\n').filter((line) => line.length > 80)).toEqual([]);
      expect(await box.retryctl(`help ${name}`)).toMatchObject({ status: 0, stdout, stderr: '' });
    },
  );

  test.for(['', ...SUBCOMMANDS.map(({ name }) => `${name} `)])('%s-h fits one screen', async (name, { box }) => {
    const { status, stdout } = await box.retryctl(`${name}-h`);
    const lines = stdout.split('\n');
    expect([status, lines.includes('Examples:')]).toEqual([0, true]);
    expect(lines.length).toBeLessThanOrEqual(24);
    expect(lines.filter((line) => line.length > 80)).toEqual([]);
  });

  test.for(['run', 'http', 'grpc'])('%s -h has the everyday flags, and --help the rest', async (name, { box }) => {
    const flagsIn = async (page) => (await box.retryctl(`${name} ${page}`)).stdout.match(/(?<=^ {2})--[\w-]+/gm);
    const everyday = ['--max-doublings', '--tries', '--delay', '--timeout', '--until-json'];
    expect(await flagsIn('-h')).toEqual(expect.arrayContaining(everyday));
    expect(await flagsIn('-h')).not.toContain('--seed');
    expect(await flagsIn('--help')).toEqual(expect.arrayContaining([...everyday, '--seed', '--flags-file']));
  });

  test("gcloud's five flags come first in help", async ({ box }) => {
    const flags = (await box.retryctl('http -h')).stdout.match(/(?<=^ {2})--[\w-]+/gm);
    expect(flags.slice(0, 5)).toEqual([
      '--max-retry-attempts',
      '--max-retry-duration',
      '--min-backoff',
      '--max-backoff',
      '--max-doublings',
    ]);
  });

  test.for([
    ['pln', 'did you mean plan?'],
    ['--max-retry-attempts 3 plan', 'a subcommand must come before'],
    ['plan --retries 3', 'did you mean --max-retry-attempts?'],
    ['plan --retryCount=3', 'did you mean --max-retry-attempts?'],
    ['plan --min-backoff-duration 3s', 'did you mean --min-backoff?'],
    ['plan --max-doubling 3', 'did you mean --max-doublings?'],
    ['plan --events x', 'it belongs to run, http, grpc and wait'],
    ['plan --min-backoff', '--min-backoff needs a value'],
    ['plan job.yaml', 'use --from'],
    ['plan --name a', 'without --from'],
    ['plan --format xml', 'use table, json, csv, delays, flags or terraform'],
    ['plan --limit 10001', '--format csv'],
    ['plan --profile locl --max-retry-attempts 50', 'did you mean local?'],
    ['plan --outcomes 5033', 'not an outcome'],
    ['run', 'no command'],
    ['run --events --quiet touch ran', '--events needs a value'],
    ['run --shell touch ran', 'in quotes'],
    ['run --retry-on 5xx touch ran', '1 to 255'],
    ['run --retry-on-output ( touch ran', 'not a regular expression'],
    ['run --max-buffer lots --events log touch ran', 'not a size'],
    ['run --events no/log touch ran', 'no such file'],
    ['run --stdout live --failed-stdout log touch ran', 'cannot be used with --stdout live'],
    ['run --schedule never touch ran', 'five fields'],
    ['run --time-zone UTC touch ran', 'without --schedule'],
    ['run --quiet=true touch ran', '--quiet takes no value'],
    ['run -qx touch ran', 'no flag -x'],
    ['run --no-such touch ran', 'no flag --no-such'],
    ['run --events a --events b touch ran', '--events is given twice'],
    ['http -o --help 127.0.0.1', '--output needs a value'],
    ['http -o -L 127.0.0.1', '--output needs a value'],
    ['http 127.0.0.1 -Lo', '-o needs a value'],
    ['help pln', 'did you mean plan?'],
    ['check', 'retryctl check .'],
    ['completion ksh', 'the shell ksh'],
  ])('%s is refused', async ([args, message], { box }) => {
    const result = await box.retryctl(args);
    expect(result).toSatisfy(refusal(message));
    expect(result.stderr.split('\n')).toHaveLength(2);
    expect(box.files()).toEqual([]);
  });

  test('unknown flags and bad values are listed together', async ({ box }) => {
    const { stderr } = await box.retryctl('run --times 3 --min-backoff soon --nope=1 --stop-on x -- true');
    expect(stderr.match(/--times|soon|--nope|--stop-on x/g)).toHaveLength(4);
  });

  test('without a subcommand, help goes to stderr', async ({ box }) => {
    expect(await box.retryctl([])).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining('Usage:') });
  });

  test('a second --from is not dropped in silence', async ({ box }) => {
    expect(await box.retryctl('plan --from a --from b')).toSatisfy(refusal('--from is given twice'));
  });

  test('conditions add up when repeated', async ({ box }) => {
    const { policy } = await box.json('plan --retry-on 5xx --retry-on reset --format json');
    expect(policy.retryOn).toEqual(['5xx', 'reset']);
  });

  test('the advice to allow retries names the flag that is in use', async ({ box }) => {
    expect((await box.retryctl('run --max-attempts 1 false')).stderr).toContain('raise --max-attempts');
  });

  test('control codes in a value are spelt out', async ({ box }) => {
    expect((await box.retryctl(['plan', '--jitter', '\x1b[2J\n'])).stderr).toContain(String.raw`'\u001b[2J\u000a'`);
  });

  test('an argument that Node would corrupt is refused', async ({ box }) => {
    expect(await box.bash(String.raw`retryctl check $'caf\xe9'`)).toSatisfy(refusal('not UTF-8'));
    expect((await box.retryctl(['run', 'echo', '\ufffd'])).stdout).toBe('\ufffd\n');
  });
});
