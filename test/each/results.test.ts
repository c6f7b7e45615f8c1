import { copyFileSync, statSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { cutOff, hang, serve, withHeaders } from '../support/http-servers.ts';
import { refusal, ROOT, test, until } from '../support/sandbox.ts';

const RUN = 'retryctl --each --tries 1 --results out';
const HTTP = 'retryctl http --each --results out';
const recordsIn = (box) => box.lines('out').map((line) => JSON.parse(line));
const keysOf = (requests) => requests.map(({ headers }) => headers['idempotency-key']);

describe.concurrent('a record', () => {
  test('ties the last output to its item and line, in a private file', async ({ box }) => {
    const script = 'echo "$1$RETRYCTL_ATTEMPT"; [ $1 = a ]';
    const result = await box.bash(
      `printf 'a\\n\\nb\\n\\xff\\0\\n' | ${RUN} --tries 2 --delay 0 --shell '${script}' 2>&1`,
    );
    expect([result.status, result.stdout.includes('b1'), statSync(`${box.cwd}/out`).mode & 0o777]).toEqual([
      123,
      false,
      0o600,
    ]);
    const job = expect.any(String);
    expect(recordsIn(box).toSorted((a, b) => a.line - b.line)).toEqual([
      { job, line: 1, item: 'a', ok: true, outcome: '0', attempts: 1, text: 'a1\n' },
      { job, line: 3, item: 'b', ok: false, outcome: '1', attempts: 2, text: 'b2\n' },
      {
        job,
        line: 4,
        item: '\ufffd\0',
        itemBase64: '/wA=',
        ok: false,
        outcome: 'not-sent',
        attempts: 0,
        error: expect.stringContaining('NUL'),
      },
    ]);
  });

  test.for(
    [
      ['JSON', '{\r\n "n": 9007199254740993\n}\n', '"json":{  "n": 9007199254740993 }}'],
      ['a number', '7', '"text":"7"}'],
      ['two documents', '{}\n{}', String.raw`"text":"{}\n{}"}`],
      ['nothing', '', '"text":""}'],
      ['long text', 'é😀"\n'.repeat(3e6), `"text":${JSON.stringify('é😀"\n'.repeat(3e6))}}`],
      ['long JSON', `[${'1,'.repeat(99_999)}1]`, `"json":[${'1,'.repeat(99_999)}1]}`],
      [
        'bytes',
        Buffer.alloc(2_000_000, 'a\xfe', 'latin1'),
        `"base64":"${Buffer.alloc(2_000_000, 'a\xfe', 'latin1').toString('base64')}"}`,
      ],
    ].map(([name, output, ending]) => [name, () => ({ output, ending })]),
  )('holds %s, and is skipped next time', async ([, make], { box }) => {
    const { output, ending } = make();
    box.write({ data: output });
    await box.bash(`for run in 1 2; do echo data | ${RUN} -- cat; done`);
    expect([box.lines('out').length, box.read('out').endsWith(`"attempts":1,${ending}\n`)]).toEqual([1, true]);
  });

  test("has an error's body, masked", async ({ box, defer }) => {
    const { url } = defer(await serve([withHeaders(403, {}, '{"error": "hunter2 is wrong"}')]));
    await box.bash(`echo a | ${HTTP} -u me:hunter2 ${url}/{}`);
    expect(recordsIn(box)).toMatchObject([{ outcome: '403', json: { error: '*** is wrong' } }]);
  });

  test('does not wait for an earlier item, unless it goes to stdout', async ({ box }) => {
    const script = '[ $1 = 2 ] || until [ -s out ]; do sleep 0.01; done; [ $1 = 1 ]';
    await box.bash(`seq 2 | ${RUN} -j 2 --shell '${script}'`);
    expect(recordsIn(box).map(({ line }) => line)).toEqual([2, 1]);
    await box.bash(
      `rm out; seq 2 | ${RUN.replace('out', '-')} -j 2 --shell 'touch $1; until [ -e 2 ]; do sleep 0.01; done; [ $1 = 1 ]' >out`,
    );
    expect(recordsIn(box)).toMatchObject([
      { line: 1, ok: true },
      { line: 2, ok: false },
    ]);
  });
});

describe.concurrent('running it again', () => {
  test('does what is left, in any order, and counts repeats', async ({ box }) => {
    const run = (items) =>
      box.bash(`printf '%s\\n' ${items} | ${RUN} --shell 'echo $1 >>calls; [ $1 != b ] || [ -e mended ]'`);
    expect(await run('a b a')).toMatchObject({ status: 123, stderr: expect.stringContaining('run the same again') });
    box.write({ mended: '', calls: '' });
    expect(await run('c a b a a')).toMatchObject({ status: 0, stderr: 'retryctl: 5 items done; out had 2 already\n' });
    expect(box.lines('calls')).toEqual(['c', 'b', 'a']);
  });

  test('gives each repeat its own key, and the same one next time', async ({ box, defer }) => {
    const { url, requests } = defer(await serve([400, 200]));
    await box.bash(`post() { yes | head -2 | ${HTTP} -d @- ${url}; }; post; post; rm out; post`);
    const keys = keysOf(requests);
    expect([keys.length, keys[2], new Set(keys).size]).toEqual([5, keys[0], 4]);
  });

  test.for([
    ['a kill before the first record', hang, ''],
    ['a first record that the disk refuses', withHeaders(200, {}, 'x'.repeat(9000)), 'ulimit -f 1;'],
  ])('keeps the key after %s', async ([, answer, limit], { box, defer }) => {
    const { url, requests } = defer(await serve([answer, 200]));
    const first = box.bash(`${limit} exec ${HTTP} -d @- ${url} <<<a`);
    await (limit ? first : until(() => requests.length === 1).then(() => process.kill(box.groups[0], 'SIGKILL')));
    await first;
    await box.bash(`${HTTP} -d @- ${url} <<<a`);
    expect([keysOf(requests), box.lines('out').length]).toEqual([Array(2).fill(keysOf(requests)[0]), 1]);
  });

  test('sends no POST that was carried out, and does not call it done', async ({ box, defer }) => {
    const { url, requests } = defer(await serve([cutOff]));
    const statuses = await box.prints(`for run in 1 2; do echo a | ${HTTP} --tries 2 -d @- ${url}; echo $?; done`);
    expect([statuses, requests.length, recordsIn(box)]).toMatchObject([
      '123\n123',
      1,
      [{ ok: false, carriedOut: true }],
    ]);
  });

  test.for([
    ['a torn last line', String.raw`truncate -s -9 out`, ['2']],
    ['zeros after a power cut', String.raw`truncate -s -9 out; truncate -s +4096 out`, ['2']],
    ['no last newline', 'truncate -s -1 out', []],
    ['an editor on Windows', String.raw`sed -i '1s/^/\xef\xbb\xbf/; s/$/\r\n/' out`, []],
  ])('copes with %s', async ([, spoil, repeated], { box }) => {
    const run = `${RUN} --shell 'echo $1 >>calls'`;
    expect((await box.bash(`seq 2 | ${run}; ${spoil}; rm calls; seq 3 | ${run}; seq 3 | ${run}`)).status).toBe(0);
    expect(box.lines('calls')).toEqual([...repeated, '3']);
  });

  test('knows a JSON item whatever its spaces, and by all its digits', async ({ box }) => {
    const run = `${RUN} --items json --shell 'echo "$1" >>calls'`;
    await box.bash(
      `echo '{ "n": 9007199254740993 }' | ${run}; rm calls; printf '{"n":%s}\\n' 9007199254740992 9007199254740993 | ${run}`,
    );
    expect(box.lines('calls')).toEqual(['{"n":9007199254740992}']);
  });

  test('finds a file that was saved just before a kill, and keeps one name for one item', async ({ box, defer }) => {
    const { url } = defer(await serve([(response, request) => response.end(request.url)]));
    expect((await box.bash(`touch -d -1min out; printf /a/x >x; echo a | ${HTTP} -O ${url}/{}/x`)).status).toBe(0);
    await box.bash(`printf 'b\\na\\n' | ${HTTP} --skip-existing -O ${url}/{}/x`);
    expect(recordsIn(box)).toMatchObject([
      { ok: true, file: './x' },
      { item: 'b', outcome: 'not-sent' },
    ]);
  });

  // Never rewrite this file: it is what users have stored.
  test('resumes a file of version 1, under the same keys', async ({ box, defer }) => {
    const { url, requests } = defer(await serve([200]));
    copyFileSync(`${ROOT}/test/fixtures/results-v1.jsonl`, `${box.cwd}/out`);
    const items = String.raw`printf '%s\n' json text twice twice $'\xff' refused carried-out new`;
    const { status } = await box.bash(`${items} | ${HTTP} --label version-1 -d @- ${url}`);
    expect([status, requests.map(({ body }) => String(body))]).toEqual([123, ['twice', 'refused', 'new']]);
    expect(keysOf(requests).slice(0, 2)).toEqual([
      '746eb10e-39a3-4d1b-8231-9ac41c4ca89a',
      'bbb878f6-d420-4fec-827d-e50a464db21c',
    ]);
  });
});

describe.concurrent('a results file is refused, and left alone,', () => {
  test.for([
    ['with notes', 'printf "my notes" >out', 'line 1 is no record'],
    ['with other JSON', `echo '{"attempt":1}' >out`, 'line 1 is no record'],
    ['with a torn line in the middle', `echo 1 | ${RUN} -- echo; echo '{"job":"' >>out`, 'line 2 is no record'],
    ['with a large binary', 'tr "\\0" x </dev/zero | head -c 9M >out', 'line 1 is no record'],
    ['of another job', `echo 1 | ${RUN} -- true; printf '{"job' >>out`, 'another command'],
    ['of a label', `echo 1 | ${RUN} --label a -- echo`, 'another command'],
    [
      'in use',
      `${RUN} --shell 'touch begun; exec sleep 99' <<<1 &>/dev/null & until [ -e begun ]; do sleep 0.01; done`,
      'another run',
    ],
  ])('%s', async ([, prepare, message], { box }) => {
    for (const env of [{}, { RETRYCTL_PORTABLE: '1' }]) {
      await box.bash(`rm -f out begun; ${prepare}`, { env });
      const before = box.read('out');
      expect(await box.bash(`echo 1 | ${RUN} -- echo`, { env })).toSatisfy(refusal(message));
      expect(box.read('out') === before).toBe(true);
    }
  });

  test.for([
    ['<out', 'it is the input'],
    ['>>out', 'the output goes there too'],
    ['--events out', 'needs that file to itself'],
  ])('with %s', async ([words, message], { box }) => {
    expect(await box.bash(`touch out; ${RUN} ${words} -- true`)).toSatisfy(refusal(message));
  });
});

describe.concurrent('stopping', () => {
  async function interruptedPosts(box, defer) {
    const held = [];
    const { url, requests } = defer(await serve([(response) => held.push(response)]));
    const run = box.start('retryctl', `http --each -j 2 --results out -d @- ${url}`.split(' '), { input: '1\n2\n3\n' });
    await until(() => held.length === 2);
    run.child.kill('SIGINT');
    await until(() => run.output.stderr.includes('giving 2 requests 10s'));
    held[0].end('done');
    await box.firstLine('out');
    return { run, requests };
  }

  test('a signal lets a POST finish, and a second ends it', async ({ box, defer }) => {
    const { run, requests } = await interruptedPosts(box, defer);
    run.child.kill('SIGINT');
    expect([(await run.done).signal, requests.length, recordsIn(box)]).toMatchObject([
      'SIGINT',
      2,
      [{ ok: true, text: 'done' }],
    ]);
  });

  test('so does the end of its time', async ({ box, defer }) => {
    const { run } = await interruptedPosts(box, defer);
    expect([(await run.done).signal, box.lines('out').length]).toEqual(['SIGINT', 1]);
  });

  test('--max-failures starts no more items, and lets those that have begun finish', async ({ box }) => {
    const script = 'echo $1 >>calls; [ $1 = 1 ] && [ $RETRYCTL_ATTEMPT = 2 ] || exit $1';
    const flags = '--tries 2 --delay 300ms --retry-on 1 --max-failures 2 --failed-items again';
    const { status } = await box.bash(`seq 9 >items; ${RUN} ${flags} --shell '${script}' <items`);
    expect([status, box.lines('calls').toSorted(), box.lines('again').length]).toEqual([123, ['1', '1', '2', '3'], 8]);
  });
});
