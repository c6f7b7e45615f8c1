import { describe, expect } from 'vitest';
import { serve } from '../support/http-servers.ts';
import { refusal, test } from '../support/sandbox.ts';

const TEAM = '--tries: 4\n--delay: 2s\n';
const BY_DEFAULT = { env: { RETRYCTL_FLAGS_FILE: 'f' } };

async function waits(box, flags, options = {}) {
  const { stdout, stderr } = await box.bash(`retryctl plan --format delays ${flags}`, options);
  return stderr + stdout.trim().replaceAll('\n', ' ');
}

function echo(response, { method, url, headers }, body) {
  response.end(JSON.stringify({ method, url, headers, body: String(body) }));
}

describe.concurrent('a flags file', () => {
  test.for([
    ['YAML', TEAM],
    ['CRLF, a BOM and comments', "\ufeff# ours\r\n---\r\n--tries: '4' # all told\r\n\r\n--delay: 2s\r\n"],
    ['UTF-16', Buffer.from(`\ufeff${TEAM}`, 'utf16le')],
    ['JSON', '{\n\t"--tries": 4,\n\t"--delay": "2s"\n}'],
    ['a list of maps', '- --tries: 9\n- --tries: 4\n  --delay: 2s\n'],
    ['a list of delays', '--delay: [2s, 2s, 2s]\n'],
    ["other subcommands' flags", `${TEAM}--stdout: live\n-H: ['A: b']\n--strict:\n`],
  ])('is read as %s', async ([, text], { box }) => {
    box.write({ f: text });
    expect(await waits(box, '--flags-file f')).toBe('2 2 2');
  });

  test.for(['# nothing yet\n', '{}'])('may hold no flags: %j', async (text, { box }) => {
    box.write({ f: text });
    expect(await waits(box, '--flags-file f --max-retry-attempts 1')).toBe('5');
  });

  test('may be a FIFO, or stdin, which the command then does not get', async ({ box }) => {
    box.write({ f: TEAM });
    expect(await waits(box, '--flags-file <(cat f)')).toBe('2 2 2');
    expect(await waits(box, '--flags-file - <f')).toBe('2 2 2');
    expect(await box.prints('retryctl --flags-file - -- wc -c <f')).toBe('0');
    expect(await waits(box, '--flags-file - --from - <f')).toContain('would both read stdin');
  });

  test('keeps each value as it is written', async ({ box, defer }) => {
    box.write({
      f: '--data: [1.10, 010, no, 1e3]\n--headers:\n  X-A: a, b=c\n-H:\n- X-B: 1\n- "X-C: 2"\n--get: false\n',
    });
    const { url } = defer(await serve([echo]));
    const headers = { 'x-a': 'a, b=c', 'x-b': '1', 'x-c': '2' };
    expect(await box.json(`http --flags-file f ${url}`)).toMatchObject({ body: '1.10&010&no&1e3', headers });
  });

  test.for([
    [TEAM, '--tries 2', '2'],
    [TEAM, '--max-retry-attempts 1', '2'],
    [TEAM, '--min-backoff 3s', '3 6 12'],
    ['--tries: 3\n--min-backoff: 1s\n--max-backoff: 2s\n', '--delay 9s', '9 9'],
    ['--from: missing\n', "--from - <<<'retryConfig: { retryCount: 1 }'", '5'],
    ['--min-backoff: 1s\n', "--from - <<<'retryConfig: { retryCount: 2, minBackoffDuration: 9s }'", '1 2'],
  ])('%j with %s', async ([text, flags, expected], { box }) => {
    box.write({ f: text });
    expect(await waits(box, `${flags} --flags-file f`)).toBe(expected);
  });

  test("gives way to a request's typed URL, headers, body and output", async ({ box, defer }) => {
    const { url } = defer(await serve([echo]));
    box.write({ f: `--uri: ${url}/file\n--header: ['X-A: 1', 'X-B: 2']\n--json: '1'\n--remote-name:\n` });
    await box.retryctl(`http --flags-file f -H X-C:3 -d typed -o saved ${url}/typed`);
    const request = JSON.parse(box.read('saved'));
    expect(request).toMatchObject({ url: '/typed', body: 'typed' });
    expect(Object.keys(request.headers).filter((name) => name.startsWith('x-'))).toEqual(['x-c']);
  });

  test('gives way to a typed command, and to a flag that excludes its own', async ({ box }) => {
    box.write({ f: '--shell: echo file\n--failed-stdout: kept\n--time-zone: UTC\n' });
    expect((await box.retryctl('--flags-file f --stdout live -- echo typed')).stdout).toBe('typed\n');
    expect(box.files()).toEqual(['f']);
    expect((await box.retryctl('--flags-file f --stdout hold')).stdout).toBe('file\n');
    expect(box.files()).toEqual(['f', 'kept']);
  });

  test('wins over a file that it names, and over an earlier one', async ({ box }) => {
    box.write({
      team: `${TEAM}--quiet:\n`,
      f: '--max-retry-attempts: 1\n--flags-file: team\n--quiet: false\n',
      g: '--tries: 3',
    });
    expect(await waits(box, '--flags-file f')).toBe('2');
    expect(await waits(box, '--flags-file f --flags-file g')).toBe('2 2');
    expect((await box.retryctl('--flags-file team --delay 0 -- false')).stderr).toBe('');
    expect((await box.retryctl('--flags-file f --delay 0 -- false')).stderr).toContain('attempt');
  });

  test.for([
    ['--tries: 4\n--dealy: 2s', 'f:2: there is no flag --dealy; did you mean --delay?'],
    ['', '--flags-file f: it is empty'],
    ['tries: 4', 'f:1: there is no flag tries; did you mean --tries?'],
    ['\n--tries: many', 'f:2: --tries many:'],
    ['\n--max-buffer: lots', 'f:2: --max-buffer lots:'],
    ['--tries:', 'f:1: --tries needs a value'],
    ['--tries: [3, 4]', 'f:1: --tries takes one value'],
    ['--quiet: no', 'f:1: --quiet takes no value'],
    ['--json: [1, 2]', 'f:1: --json takes text here'],
    ['--json: { a: hunter2 }', 'f:1: --json takes text here'],
    ['--json: hunter2', 'f:1: '],
    ['--header:\n- "A: b"\n- Bearer hunter2', 'f:3: a header has no colon'],
    ['--header: Authorization: hunter2', 'f:1: not valid YAML'],
    ['--user: |hunter2', 'f:1: not valid YAML'],
    ['--user: hunter2', '(--user is at f:1)'],
    ['--user a:hunter2', 'f:1: not a map of flags'],
    ['--user=a:hunter2:', 'f:1: a colon and a space must follow --user'],
    ['--output: a\n--remote-name:', '(--output is at f:1, --remote-name is at f:2)'],
    ['–tries: 3', 'long dash'],
    [Buffer.from('--data: caf\xe9', 'latin1'), 'save the file as UTF-8'],
    ['--flags-file: f', 'leads back to itself'],
    ['--flags-file: missing', 'f:1: --flags-file missing: cannot read it'],
    ['--flags-file: /dev/zero', 'larger than 1 MiB'],
  ])('%j is refused', async ([text, message], { box, defer }) => {
    box.write({ f: text });
    const result = await box.retryctl(`http --flags-file f ${defer(await serve([echo])).url}/a`);
    expect(result.stderr).toContain(message);
    expect(result).toSatisfy(refusal(message));
    expect(result.stderr).not.toContain('hunter2');
  });
});

describe.concurrent('RETRYCTL_FLAGS_FILE', () => {
  test('names a default, which --flags-file replaces', async ({ box }) => {
    box.write({ f: TEAM, g: '--max-retry-attempts: 1' });
    expect(await waits(box, '', BY_DEFAULT)).toBe('2 2 2');
    expect(await waits(box, '--flags-file g', BY_DEFAULT)).toBe('5');
    expect(await waits(box, '--max-retry-attempts 1', { env: { RETRYCTL_FLAGS_FILE: '' } })).toBe('5');
  });

  test('is named if it is at fault, and does not stand in the way of help', async ({ box }) => {
    expect(await box.retryctl('-- true', BY_DEFAULT)).toSatisfy(refusal('RETRYCTL_FLAGS_FILE f: cannot read it'));
    expect(await box.retryctl('-- true', { env: { RETRYCTL_FLAGS_FILE: '-' } })).toSatisfy(refusal('name a file'));
    for (const args of ['run -h', 'completion bash']) expect((await box.retryctl(args, BY_DEFAULT)).status).toBe(0);
  });

  test("does not set check's --profile or --format", async ({ box }) => {
    box.write({
      f: `${TEAM}--profile: local\n--format: csv\n`,
      g: '--format: json',
      'job.yaml': 'retryConfig: { retryCount: 1 }',
    });
    expect(await box.retryctl('check job.yaml', BY_DEFAULT)).toEqual(await box.retryctl('check job.yaml'));
    expect((await box.json('check --flags-file g job.yaml')).policies).toHaveLength(1);
  });

  test('reaches a nested retryctl, which does not run the script that it is in', async ({ box }) => {
    const script = 'echo >>hooked; [ $(wc -l <hooked) -gt 3 ] || retryctl --events events -- false || true';
    box.write({ f: `--tries: 2\n--delay: 0\n--before-retry: '${script}'\n` });
    await box.retryctl('-- false', BY_DEFAULT);
    expect([box.lines('hooked').length, box.events().length]).toEqual([1, 2]);
  });
});

test("a typed flag replaces a file's that it excludes, whichever of the two declares that", async ({ box }) => {
  box.write({ 'cover.yaml': '--cover: 20m\n', 'outcomes.yaml': '--outcomes: [500, 200]\n' });
  const plan = (flags) => box.json(`plan --format json --tries 5 ${flags}`);
  expect(await plan('--flags-file cover.yaml --outcomes 500,200')).toEqual(await plan('--outcomes 500,200'));
  expect(await plan('--flags-file outcomes.yaml --cover 20m')).toEqual(await plan('--cover 20m'));
});
