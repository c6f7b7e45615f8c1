import { symlinkSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { cutOff, hang, makeCertificate, serve, serveRaw, withHeaders } from '../support/http-servers.ts';
import { refusal, test, until } from '../support/sandbox.ts';

const EACH = 'retryctl http --each --delay 1ms';
const echo = (response, { method, url }, body) => response.end(`${method} ${url} ${body}\n`);
const portOf = (response) => response.end(`${response.socket.remotePort}\n`);
const distinctLines = (text) => new Set(text.trim().split('\n')).size;

describe.concurrent('http --each', () => {
  test.for([
    ['echo $URL/a?b=c', '', 'GET /a?b=c'],
    ['echo $URL/a', '{}', 'GET /a'],
    [
      String.raw`printf 'a b&c/../é?\xff'`,
      '$URL/x/{}?q={}',
      'GET /x/a%20b%26c%2F..%2F%C3%A9%3F%FF?q=a%20b%26c%2F..%2F%C3%A9%3F%FF',
    ],
    ['echo ${URL##*:}', 'http://127.0.0.1:{}/', 'GET /'],
    ['echo @file', '-d a=1 -d @- $URL', 'POST / a=1&@file'],
    [`echo '{"a": 1}'`, '--json @- $URL', 'POST / {"a": 1}'],
    ['echo a b', '-G --data-urlencode q@- $URL', 'GET /?q=a+b'],
    ['echo a', '-T - $URL', 'PUT / a'],
  ])('%s | %s', async ([input, flags, expected], { box, defer }) => {
    const env = { URL: defer(await serve([echo])).url };
    expect(await box.prints(`${input} | ${EACH} ${flags}`, { env })).toBe(expected);
  });

  test.for([
    ['application/json', '1', '1\n1\n'],
    ['application/problem+json; charset=utf-8', '1\n', '1\n1\n'],
    ['application/json', '', ''],
    ['text/plain; of=json', '1', '11'],
  ])('bodies of %s, each %j, come out as %j', async ([type, body, printed], { box, defer }) => {
    const { url } = defer(await serve([withHeaders(200, { 'content-type': type }, body)]));
    expect((await box.bash(`seq 2 | ${EACH} ${url}/{}`)).stdout).toBe(printed);
  });

  test('an item that cannot be sent fails alone', async ({ box, defer }) => {
    const { url, requests } = defer(await serve([echo]));
    for (const [items, flags, message] of [
      [`ftp://a\n${url}\n`, '', 'ftp://a: not sent: the URL ftp://a: ftp:// is not supported'],
      ['..\n...\n', `${url}/a/{}/b`, "..: not sent: it would lead out of the URL's path"],
      ['{\n1\n', `--json @- ${url}`, '{: not sent: the request is not JSON'],
    ]) {
      box.write({ items });
      const { status, stderr } = await box.bash(`${EACH} --failed-items again ${flags} <items`);
      expect([status, box.lines('again'), requests.splice(0).length]).toEqual([123, [items.split('\n')[0]], 1]);
      expect(stderr).toContain(message);
    }
  });

  test("each item has its own Idempotency-Key, and a failure's body goes to stderr", async ({ box, defer }) => {
    const { url, requests } = defer(
      await serve([(response, _, body) => response.writeHead(Number(body)).end(`is ${body}\n`)]),
    );
    const { status, stdout, stderr } = await box.bash(`printf '503\\n200\\n' | ${EACH} --tries 2 -d @- ${url}`);
    expect([status, stdout]).toEqual([123, 'is 200\n']);
    expect(stderr).toMatch(/503: attempt 2 failed .*\nis 503\n/);
    const keysOf = (text) =>
      requests.filter(({ body }) => String(body) === text).map(({ headers }) => headers['idempotency-key']);
    expect([keysOf('503').length, new Set(keysOf('503')).size, keysOf('503').includes(keysOf('200')[0])]).toEqual([
      2,
      1,
      false,
    ]);
  });

  test("a URL's secrets go to its own server, and into no message or event", async ({ box, defer }) => {
    const { url, address, requests } = defer(await serve([404]));
    box.write({ items: `http://me:hunter2@${address}/a?token=hunter3&n=1\n${url}/b\n` });
    const { stderr } = await box.bash(`${EACH} --events events <items`);
    expect(requests.map(({ headers }) => headers.authorization)).toEqual([`Basic ${btoa('me:hunter2')}`, undefined]);
    expect(stderr + box.read('events')).not.toContain('hunter');
    expect(box.events()[0].item).toBe(`http://***@${address}/a?token=***&n=1`);
  });

  test('items that send one large file all send it whole', async ({ box, defer }) => {
    const data = Buffer.concat([...'abcde'].map((letter) => Buffer.alloc(1 << 20, letter)));
    const { url, requests } = defer(await serve([200]));
    box.write({ data });
    await box.bash(`seq 6 | ${EACH} -j 6 -T data ${url}/{}`);
    expect(requests.map(({ body }) => body.equals(data))).toEqual(Array(6).fill(true));
  });

  test('a Retry-After that is too long fails the other items of its server unsent', async ({ box, defer }) => {
    const [busy, other] = [defer(await serve([withHeaders(429, { 'retry-after': 3600 })])), defer(await serve([200]))];
    const { status, stderr } = await box.bash(
      `printf '%s\\n' ${busy.url}/{1,2} ${other.url} | ${EACH} --failed-items again`,
    );
    expect([status, busy.requests.length, other.requests.length, box.lines('again').length]).toEqual([123, 1, 1, 2]);
    expect(stderr).toContain('asks for a pause of 1h, which is more than --max-retry-after allows');
  });

  test.for(['SIGINT', 'SIGUSR1'])('%s loses no item', async (signal, { box, defer }) => {
    const { url, requests } = defer(await serve([echo, hang]));
    const run = box.start('retryctl', ['http', '--each', '--failed-items', 'again', `${url}/{}`], {
      input: '1\n2\n3\n4\n',
    });
    await until(() => requests.length === 2);
    run.child.kill(signal);
    expect(await run.done).toMatchObject({ signal, stdout: 'GET /1 \n' });
    expect(box.lines('again').toSorted()).toEqual(['2', '3', '4']);
  });

  test.for([
    ['its body is cut off', cutOff, '', 123],
    ['its body cannot be written', echo, '>/dev/full', 125],
  ])('a POST that got a 2xx is not listed if %s', async ([, answer, redirection, status], { box, defer }) => {
    const { url } = defer(await serve([400, answer]));
    const result = await box.bash(`seq 2 | ${EACH} --failed-items again -d @- ${url} ${redirection}`);
    expect([result.status, box.lines('again')]).toEqual([status, ['1']]);
    expect(result.stderr).toContain('the server carried out 1 of those');
  });

  test('many large bodies take little memory', async ({ box, defer }) => {
    const large = defer(await serve([withHeaders(200, {}, Buffer.alloc(1e6))]));
    const peak = `--before-retry 'grep VmHWM /proc/$PPID/status >peak'`;
    const items = `seq -f ${large.url}/%g 500; echo ${defer(await serve([503, 204])).url}`;
    expect(await box.prints(`(${items}) | ${EACH} -j 16 ${peak} | wc -c`)).toBe('500000000');
    expect(Number(/(\d+) kB/.exec(box.read('peak'))[1])).toBeLessThan(150_000);
  });

  test('a limit of 256 open files fails no item', async ({ box, defer }) => {
    const { url } = defer(await serve([withHeaders(200, {}, 'x'.repeat(20_000))]));
    const { stdout, stderr } = await box.bash(`ulimit -n 256; seq 400 | ${EACH} --tries 1 -j 400 ${url}/{} | wc -c`);
    expect([stdout, stderr]).toEqual([
      '8000000\n',
      expect.stringMatching(/^retryctl: running 36 at once, not 400.*\n$/),
    ]);
  });

  test.for([
    ['-D heads', '--each cannot be used with --dump-header'],
    ['--fail-with-body', '--each cannot be used with --fail-with-body'],
    ['http://localhost/a', '--each has no place for the item'],
    ['-H @-', 'would both read stdin'],
    ['ftp://{}', 'not supported'],
  ])('refuses %s', async ([flags, message], { box }) => {
    expect(await box.bash(`${EACH} ${flags}`)).toSatisfy(refusal(message));
  });
});

describe.concurrent('connections', () => {
  test('first attempts share them, with TLS too', async ({ box, defer }) => {
    for (const tls of [null, makeCertificate()]) {
      const { url } = defer(await serve([portOf], { tls }));
      expect(distinctLines(await box.prints(`seq 20 | ${EACH} -k -d @- ${url}`))).toBeLessThan(10);
    }
  });

  test('a retry gets a new one', async ({ box, defer }) => {
    const ports = [];
    const { url } = defer(
      await serve([(response) => response.writeHead(ports.push(response.socket.remotePort) < 3 ? 503 : 200).end()]),
    );
    await box.bash(`echo a | ${EACH} --tries 3 ${url}/{}`);
    expect(new Set(ports).size).toBe(3);
  });

  test('a request on one that the server drops is an attempt, and the last on a shared one', async ({ box, defer }) => {
    const used = new Set();
    const { url, requests } = defer(
      await serve([
        (response) =>
          used.has(response.socket) ? response.socket.destroy() : used.add(response.socket) && response.end(),
      ]),
    );
    const { status } = await box.bash(`seq 9 | ${EACH} --tries 2 --events events ${url}/{}`);
    expect([status, box.events().length, box.events().filter(({ outcome }) => outcome === 'reset').length]).toEqual([
      0,
      requests.length,
      1,
    ]);
  });

  test.for([
    'HTTP/1.1 200 OK\nConnection: keep-alive\nContent-Length: 1\n\na',
    'HTTP/1.1 200 OK\r\nConnection: keep-alive\r\nA: b\r\n c\r\nContent-Length: 1\r\n\r\na',
    'HTTP/1.1 200 OK\r\nConnection: keep-alive\r\nContent-Length: 9\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n0\r\n\r\n',
    'HTTP/1.1 200 OK\r\nConnection: keep-alive\r\nContent-Length: 1\r\n\r\naHTTP/1.1 200 OK\r\nContent-Length: 1\r\n\r\nb',
  ])('none is used again after %j', async (answer, { box, defer }) => {
    const { url, sockets } = defer(await serveRaw((socket) => socket.write(answer)));
    expect([await box.prints(`seq 3 | ${EACH} ${url}/{}`), sockets.size]).toEqual(['aaa', 3]);
  });

  test('a server that hangs up after each response, without saying so, fails no item', async ({ box, defer }) => {
    const { url } = defer(await serveRaw((socket) => socket.end('HTTP/1.1 200 OK\r\nContent-Length: 1\r\n\r\na')));
    expect(await box.bash(`seq 50 | retryctl http --each -j 2 ${url}/{}`)).toMatchObject({
      status: 0,
      stdout: 'a'.repeat(50),
    });
  });
});

describe.concurrent('-O', () => {
  test('saves no two bodies under one name, and none outside the folder', async ({ box, defer }) => {
    const { url, requests } = defer(await serve([echo]));
    const paths = ['a/x', 'b/x', '..%2Fy', 'c/..', 'link', 'again'];
    box.write({ items: paths.map((path) => `${url}/${path}\n`).join('') });
    symlinkSync('../outside', `${box.cwd}/link`);
    const { status, stdout } = await box.bash(`${EACH} -j 3 -O --failed-items again <items`);
    expect([status, stdout, requests.length, box.read('x')]).toEqual([123, '', 2, 'GET /a/x \n']);
    expect([box.files(), box.read('../outside')]).toEqual([['..%2Fy', 'again', 'items', 'link', 'x'], '']);
    expect(box.lines('again')).toEqual(['b/x', 'c/..', 'link', 'again'].map((path) => `${url}/${path}`));
  });

  test.for([
    ['', 123, 0, 'old'],
    ['--skip-existing', 0, 0, 'old'],
    ['--clobber', 0, 1, 'GET /a \n'],
  ])('meets a file that exists: %j', async ([flags, status, sent, content], { box, defer }) => {
    const { url, requests } = defer(await serve([echo]));
    box.write({ a: 'old' });
    const result = await box.bash(`echo a | ${EACH} -O ${flags} ${url}/{}`);
    expect([result.status, requests.length, box.read('a')]).toEqual([status, sent, content]);
  });

  test.for([
    ['', 123],
    ['--skip-existing', 0],
  ])('keeps a file that another run makes meanwhile: %j', async ([flags, status], { box, defer }) => {
    const { url } = defer(await serve([(response) => response.end('new', box.write({ a: 'theirs' }))]));
    const result = await box.bash(`echo a | ${EACH} -O ${flags} ${url}/{}`);
    expect([result.status, box.files(), box.read('a')]).toEqual([status, ['a'], 'theirs']);
  });

  test('resumes a download, and leaves nothing of one that fails', async ({ box, defer }) => {
    const start = (response) => cutOff(response.setHeader('etag', '"1"'));
    const rest = withHeaders(206, { etag: '"1"', 'content-range': 'bytes 4-99/100' }, '.'.repeat(96));
    const { url } = defer(
      await serve([(response, { url: path, headers }) => (path === '/a' && headers.range ? rest : start)(response)]),
    );
    await box.bash(`printf 'a\\nb\\n' | ${EACH} --tries 2 -O ${url}/{}`);
    expect([box.files(), box.read('a')]).toEqual([['a'], 'half'.padEnd(100, '.')]);
  });
});

test.concurrent.for([
  [String.raw`{"id":7,"password":"hun\"ter","otp": 123456}`, '{"id":7,"password":"***","otp": "***"}'],
  ['token=hunter&id=7&secret=hunter', 'token=***&id=7&secret=***'],
])('messages and events mask the credentials in an item that is a body: %s', async ([item, name], { box, defer }) => {
  const { url } = defer(await serveRaw((socket) => socket.end('HTTP/1.1 400 No\r\nContent-Length: 0\r\n\r\n')));
  box.write({ items: `${item}\n` });
  const { stderr } = await box.bash(`${EACH} --events events --failed-items again -d @- ${url} <items`);
  expect(stderr).toContain(`retryctl: line 1: ${name}: attempt 1`);
  expect([box.events()[0].item, box.lines('again')]).toEqual([name, [item]]);
});
