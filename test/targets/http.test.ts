import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { brotliCompressSync, deflateSync, gzipSync } from 'node:zlib';
import { describe, expect } from 'vitest';
import { proxyFor } from '../../src/transport/proxy.ts';
import { retryAfterOf } from '../../src/transport/retry-after.ts';
import {
  cutOff,
  H2,
  hang,
  listen,
  makeCertificate,
  reset,
  serve,
  serveFrames,
  serveProxy,
  serveRaw,
  withHeaders,
} from '../support/http-servers.ts';
import { QUICK, refusal, test, until } from '../support/sandbox.ts';

const http = (...args) => ['http', ...QUICK, ...args];
const tls = makeCertificate();

describe.concurrent.for([
  ['HTTP/1.1', false, []],
  ['HTTP/2', true, ['--http2']],
])('%s', ([, h2, flags]) => {
  test('only a whole successful body reaches stdout', async ({ box, defer }) => {
    const server = defer(await serve([503, cutOff, reset, 200], { h2 }));
    expect(await box.retryctl(http(...flags, '--events', 'events', server.url))).toMatchObject({
      status: 0,
      stdout: '200 to request 4\n',
    });
    expect(box.events().map(({ outcome }) => outcome)).toEqual(['503', 'reset', 'reset', '200']);
  });

  test('giving up puts the last error body on stderr', async ({ box, defer }) => {
    const { status, stdout, stderr } = await box.retryctl(http(...flags, defer(await serve([500], { h2 })).url));
    expect([status, stdout, stderr.match(/500 to.*/g)]).toEqual([22, '', ['500 to request 4']]);
  });

  test.for(['-d @data', '-d @- <data', '--message-body-from-file - < <(cat data)'])(
    '%s sends the same bytes and key each time',
    async (body, { box, defer }) => {
      const data = randomBytes(5_000_000);
      box.write({ data });
      const { url, requests } = defer(await serve([503, reset, 201], { h2 }));
      expect((await box.bash(`retryctl http $QUICK ${flags.join(' ')} ${url} ${body}`)).status).toBe(0);
      const key = requests[0].headers['idempotency-key'];
      expect(key).toMatch(/^[\da-f-]{36}$/);
      expect(requests.map((sent) => [sent.method, sent.body.equals(data), sent.headers['idempotency-key']])).toEqual(
        Array.from({ length: 3 }, () => ['POST', true, key]),
      );
    },
  );

  test('a piped body past --max-buffer is sent whole, once', async ({ box, defer }) => {
    const data = randomBytes(3_000_000);
    box.write({ data });
    const { url, requests } = defer(await serve([503], { h2 }));
    const { status } = await box.bash(
      `cat data | retryctl http $QUICK ${flags.join(' ')} --max-buffer 1MB --events events -d @- ${url}`,
    );
    expect([status, box.events()[0].stop, requests.map(({ body }) => body.equals(data))]).toEqual([
      22,
      'buffer-exceeded',
      [true],
    ]);
  });

  test('an answer that comes before the upload ends is taken', async ({ box, defer }) => {
    box.write({ data: Buffer.alloc(40_000_000) });
    const { createServer } = await import(h2 ? 'node:http2' : 'node:http');
    const server = defer(await listen(createServer((_request, response) => response.end('enough'))));
    expect(await box.retryctl(['http', ...flags, '-d', '@data', server.url])).toMatchObject({
      status: 0,
      stdout: 'enough',
    });
  });

  test.for([
    ['HEAD', 200],
    ['GET', 204],
  ])('%s answered with %i has no body', async ([method, status], { box, defer }) => {
    const server = defer(await serve([withHeaders(status, status === 200 ? { 'content-length': 9 } : {})], { h2 }));
    expect(await box.retryctl(http(...flags, '-X', method, server.url))).toMatchObject({
      status: 0,
      stdout: '',
      stderr: '',
    });
  });

  test.for([
    ['gzip', gzipSync],
    ['deflate', deflateSync],
    ['br', brotliCompressSync],
  ])('--compressed decodes %s, and retries it if it is cut short', async ([encoding, compress], { box, defer }) => {
    const text = randomBytes(200_000).toString('hex');
    const bytes = compress(text);
    const answers = [bytes.subarray(0, -9), bytes].map((body) =>
      withHeaders(200, { 'content-encoding': encoding }, body),
    );
    const server = defer(await serve(answers, { h2 }));
    expect((await box.retryctl(http(...flags, '--compressed', server.url))).stdout === text).toBe(true);
    expect(server.requests.map(({ headers }) => headers['accept-encoding'])).toEqual([
      'gzip, deflate, br',
      'gzip, deflate, br',
    ]);
  });

  test('TLS trusts --cacert, presents --cert, and goes through a proxy', async ({ box, defer }) => {
    const client = makeCertificate();
    box.write({ 'ca.pem': tls.cert, 'client.pem': client.cert, 'client.key': client.key });
    const server = defer(await serve([200], { h2, tls: { ...tls, ca: client.cert, requestCert: true } }));
    const proxy = defer(await serveProxy());
    const env = { HTTPS_PROXY: `me:p%40ss@${proxy.address}` };
    const args = ['http', ...flags, '--cacert', 'ca.pem', server.url];
    expect((await box.retryctl([...args, '--cert', 'client.pem', '--key', 'client.key'], { env })).status).toBe(0);
    expect(proxy.requests).toMatchObject([
      { method: 'CONNECT', url: server.address, headers: { 'proxy-authorization': `Basic ${btoa('me:p@ss')}` } },
    ]);
    expect(server.requests).toMatchObject([{ httpVersion: h2 ? '2.0' : '1.1' }]);
    expect(server.requests[0].headers).not.toHaveProperty('proxy-authorization');
    expect((await box.retryctl(args)).status).not.toBe(0);
  });

  describe('-o', () => {
    const [file, changed] = [randomBytes(3_000_000), randomBytes(2_000_000)];
    /** Serves a file with ranges, and breaks off after `cutAfter` bytes. */
    const serving =
      (bytes, headers, cutAfter = Infinity) =>
      async (response, request) => {
        const isSame = request.headers['if-range'] === (headers.etag ?? headers['last-modified']);
        const from = isSame ? Number(/\d+/.exec(request.headers.range ?? '0')[0]) : 0;
        const range = from ? { 'content-range': `bytes ${from}-${bytes.length - 1}/${bytes.length}` } : {};
        response.writeHead(from ? 206 : 200, { ...headers, ...range, 'content-length': bytes.length - from });
        if (cutAfter === Infinity) return response.end(bytes.subarray(from));
        return response.write(bytes.subarray(from, from + cutAfter), () =>
          h2 ? reset(response) : response.socket.end(),
        );
      };
    const download = async (box, server) => {
      const { status } = await box.retryctl(http(...flags, '-o', 'out', server.url));
      return {
        status,
        bytes: readFileSync(join(box.cwd, 'out')),
        ranges: server.requests.map(({ headers }) => headers.range !== undefined),
      };
    };

    test.for([{ etag: '"1"' }, { 'last-modified': 'Fri, 01 Jan 2021 00:00:00 GMT' }])(
      'a download that is cut three times resumes by %j',
      async (headers, { box, defer }) => {
        const cut = serving(file, headers, 700_000);
        const { bytes, ...rest } = await download(
          box,
          defer(await serve([cut, cut, cut, serving(file, headers)], { h2 })),
        );
        expect([rest, bytes.equals(file)]).toEqual([{ status: 0, ranges: [false, true, true, true] }, true]);
      },
    );

    const ignoresIfRange = (response, request) =>
      serving(changed, { etag: '"2"' })(response, { headers: { ...request.headers, 'if-range': '"2"' } });
    test.for([
      ['the file has changed', { etag: '"1"' }, [], [false, true]],
      ['the validator is weak', { etag: 'W/"2"' }, [], [false, false]],
      ['the server sends part of another file', { etag: '"1"' }, [ignoresIfRange], [false, true, false]],
      ['the server refuses the range', { etag: '"1"' }, [416], [false, true, false]],
    ])('it starts over if %s', async ([, headers, between, ranges], { box, defer }) => {
      const answers = [serving(file, headers, 700_000), ...between, serving(changed, { etag: '"2"' })];
      const { bytes, ...rest } = await download(box, defer(await serve(answers, { h2 })));
      expect([rest, bytes.equals(changed)]).toEqual([{ status: 0, ranges }, true]);
    });
  });
});

describe.concurrent('http', () => {
  test.for([
    [[], { method: 'GET', headers: { accept: '*/*' } }, ''],
    [
      ['-fsSL', '-d', 'a=1', '--data-raw', '@b'],
      { method: 'POST', headers: { 'content-type': 'application/x-www-form-urlencoded' } },
      'a=1&@b',
    ],
    [
      ['-XPUT', '--json', '{}'],
      { method: 'PUT', headers: { 'content-type': 'application/json', accept: 'application/json' } },
      '{}',
    ],
    [['--json', '\ufeff[1,\r\n', '--json', '2]'], { method: 'POST' }, '\ufeff[1,\r\n2]'],
    [['-X', 'post'], { method: 'POST', headers: { 'content-length': '0' } }, ''],
    [
      ['-H', 'A: 1', '-H', 'a: 2', '-H', 'Empty;', '-H', 'Host: other'],
      { headers: { a: '1, 2', empty: '', host: 'other' } },
      '',
    ],
    [['-H', 'Name: é'], { headers: { name: Buffer.from('é').toString('latin1') } }, ''],
    [['-H', '@headers'], { headers: { a: '1', b: '2' } }, ''],
    [['-u', 'me:a:b'], { headers: { authorization: `Basic ${btoa('me:a:b')}` } }, ''],
    [['-d', '', '-H', 'Idempotency-Key: mine'], { method: 'POST', headers: { 'idempotency-key': 'mine' } }, ''],
    [['--headers', 'A=1,B=x=y', '--uri'], { method: 'POST', headers: { a: '1', b: 'x=y' } }, ''],
    [
      ['--http-method', 'put', '--message-body', '@x', '--uri'],
      { method: 'PUT', headers: { 'content-type': 'application/octet-stream' } },
      '@x',
    ],
  ])('%j', async ([args, request, body], { box, defer }) => {
    box.write({ headers: '\ufeffA: 1\r\n\r\n# a comment\r\nB: 2\r\n' });
    const { address, requests } = defer(await serve([200]));
    await box.retryctl(http(...args, `${address}/a b?c#d`));
    expect(requests).toMatchObject([{ ...request, url: '/a%20b?c', body: Buffer.from(body) }]);
  });

  test('a default header can be removed, and a GET has no idempotency key', async ({ box, defer }) => {
    const { url, requests } = defer(await serve([200]));
    await box.retryctl(http('-d', 'x', '-H', 'Idempotency-Key:', '-H', 'User-Agent:', url));
    await box.retryctl(http(url));
    expect(requests.map(({ headers }) => ['idempotency-key' in headers, 'user-agent' in headers])).toEqual([
      [false, false],
      [false, true],
    ]);
  });

  test.for([
    [['-H', 'A: s3cret\r\nB: 2'], 'line break'],
    [['-H', 'Bearer s3cret'], 'no colon'],
    [['-H', 'Bearer s3cret: x'], "header's name"],
    [['--hedaer=A:s3cret'], 'did you mean --header?'],
    [['--headers', 'A: s3cret'], 'has no ='],
    [['-u', 's3cret'], 'USER:PASSWORD'],
    [['-X', 'GET /'], 'not a method'],
    [['-d', '@missing'], 'no such file'],
    [['-d', '@.'], 'cannot read'],
    [['-d', '@-', '--from', '-'], 'both read stdin'],
    [['-d', 'a', '--json', '1'], 'cannot be used with'],
    [['--json', '{"a": s3cret}'], 'not JSON'],
    [['--json', 's3cret'], 'not JSON'],
    [['-d', 'a', '-H', 'Content-Length: 9'], 'Content-Length'],
    [['-o', 'no/out'], 'no such file'],
    [['-o', '.'], 'not a file name'],
    [['-o', 'out', '-D', './out'], '--output needs that file to itself'],
    [['--cacert', '/dev/null'], 'no certificate'],
    [['--retry-on', 'resett'], 'did you mean reset?'],
    [['s3cret'], '2 URLs'],
  ])('%j is refused before anything is sent', async ([args, message], { box, defer }) => {
    const { url, sockets } = defer(await serve([200]));
    const result = await box.retryctl(http(...args, url));
    expect(result).toSatisfy(refusal(message));
    expect([sockets.size, result.stderr.includes('s3cret')]).toEqual([0, false]);
  });

  test.for([
    'ftp://me:s3cret@127.0.0.1/?s3cret',
    'http://me:s3cret@127.0.0.1:99999/',
    'http://[::1/?a=s3cret',
    'http:///127.0.0.1',
    '',
  ])('the URL %j is refused', async (url, { box }) => {
    const result = await box.retryctl(http(url));
    expect(result).toSatisfy(refusal('the URL'));
    expect(result.stderr).not.toContain('s3cret');
  });

  test('an error body cannot echo secrets, move the cursor or flood the log', async ({ box, defer }) => {
    const echo = (response, { url, headers }) =>
      response.writeHead(400).end(`\x1b[2J${url} ${JSON.stringify(headers)} pw-s3cret t-s3cret ${'x'.repeat(1e6)}`);
    const { address } = defer(await serve([echo]));
    const { stderr } = await box.retryctl([
      'http',
      '-H',
      'X-Token: Bearer t-s3cret',
      `http://me:pw-s3cret@${address}/path?key=q-s3cret`,
    ]);
    expect(stderr).toContain(String.raw`\u001b[2J/path?key=***`);
    expect(stderr).not.toMatch(/s3cret|Basic/);
    expect(stderr.length).toBeLessThan(2500);
  });

  test('an error body that never ends is not waited for', async ({ box, defer }) => {
    const { url } = defer(await serve([(response) => response.writeHead(503).write('so far')]));
    expect(await box.retryctl(['http', url])).toMatchObject({ status: 22, stderr: expect.stringContaining('so far') });
  });

  test.for([
    [600_000, false],
    [600_000, true],
    [40_000, true],
  ])(
    'an HTTP/2 server that hangs up right after %i bytes loses none (compressed: %s)',
    async ([size, compressed], { box, defer }) => {
      const text = randomBytes(size).toString('hex');
      const bytes = compressed ? gzipSync(text) : Buffer.from(text);
      const pieces = Array.from({ length: Math.ceil(bytes.length / 9000) }, (_, i) =>
        H2.data(bytes.subarray(i * 9000, (i + 1) * 9000), false),
      );
      const reply = [compressed ? H2.okGzip : H2.ok, ...pieces, H2.data('', true)];
      const { url } = defer(await serveFrames((socket) => socket.end(Buffer.concat(reply))));
      const { stdout, stderr } = await box.retryctl(['http', '--http2', '--compressed', url]);
      expect([stderr, stdout.length, stdout === text]).toEqual(['', text.length, true]);
    },
  );

  test('a body that ends with the connection is whole, unless that is reset', async ({ box, defer }) => {
    const ends = [(socket) => setTimeout(() => socket.resetAndDestroy(), 300), (socket) => socket.end(' and more')];
    const { url } = defer(
      await serveRaw((socket) => socket.write('HTTP/1.0 200 OK\r\n\r\nsome', () => ends.shift()(socket))),
    );
    expect((await box.retryctl(http(url))).stdout).toBe('some and more');
  });

  test('a body past --max-buffer fails, and -o is suggested', async ({ box, defer }) => {
    const { url, requests } = defer(await serve([withHeaders(200, {}, 'x'.repeat(2000))]));
    const args = http('--max-buffer', '1kB', '--events', 'events', url);
    expect(await box.retryctl(args)).toMatchObject({
      status: 63,
      stdout: '',
      stderr: expect.stringContaining('-o FILE'),
    });
    expect([requests.length, box.events()[0].stop]).toEqual([1, 'buffer-exceeded']);
    expect((await box.retryctl([...args, '-o', 'out'])).status).toBe(0);
  });

  test('a large file that changes between attempts is not sent as if it were the same', async ({ box, defer }) => {
    box.write({ data: Buffer.alloc(2_000_000) });
    const { url } = defer(await serve([503, 200]));
    const result = await box.retryctl(http('-d', '@data', '--before-retry', 'echo >>data', url));
    expect(result).toMatchObject({ status: 125, stderr: expect.stringContaining('data changed') });
  });

  describe.for([{}, { RETRYCTL_PORTABLE: '1' }])('-o with %j', (env) => {
    test('replaces a file through its link, keeping its mode, and only on success', async ({ box, defer }) => {
      const { url } = defer(await serve([cutOff, 500, 200]));
      const get = `retryctl http -o link ${url}; cat real`;
      const script = `echo old >real; chmod 640 real; ln -s real link; ${get}; ${get}; ${get}; stat -c %a real; ls -AF`;
      expect(await box.prints(script, { env })).toBe('old\nold\n200 to request 3\n640\nlink@\nreal');
    });

    test('writes to a FIFO', async ({ box, defer }) => {
      const { url } = defer(await serve([cutOff, 200]));
      expect(await box.prints(`mkfifo out; cat out & retryctl http $QUICK -o out ${url}; wait; ls -AF`, { env })).toBe(
        '200 to request 2\nout|',
      );
    });

    test('leaves nothing after a signal or a full disk', async ({ box, defer }) => {
      const { url, requests } = defer(await serve([(response) => response.write(Buffer.alloc(999_999))]));
      const run = box.start('retryctl', http('-o', 'out', url), { env });
      await until(() => requests.length > 0);
      run.child.kill(env.RETRYCTL_PORTABLE ? 'SIGTERM' : 'SIGKILL');
      await run.done;
      expect((await box.bash(`ulimit -f 10; retryctl http $QUICK -o out ${url}`, { env })).status).toBe(125);
      expect(box.files()).toEqual([]);
    });
  });

  test('-o shows progress on a terminal', async ({ box, defer }) => {
    const drip = (response) => {
      const timer = setInterval(() => response.write('x'), 20);
      response.writeHead(200, { 'content-length': 1 << 20 }).on('close', () => clearInterval(timer));
    };
    const terminal = box.terminal(`retryctl http -o out ${defer(await serve([drip])).url}`);
    await terminal.shows('of 1 MiB (0%)');
    terminal.type('\x03');
    expect((await terminal.done).stdout).toContain('interrupted');
  });

  test.for([
    [301, 'GET', ''],
    [303, 'GET', ''],
    [307, 'POST', 'data'],
  ])(
    '-L follows a %i with %s, and credentials stay at their origin',
    async ([status, method, body], { box, defer }) => {
      const elsewhere = defer(await serve([200]));
      const home = defer(
        await serve([withHeaders(status, { location: '/next' }), withHeaders(status, { location: elsewhere.url })]),
      );
      const headers = ['Cookie: a', 'X-Api-Key: b', 'X-Trace: c'].flatMap((header) => ['-H', header]);
      expect((await box.retryctl(http('-L', '-u', 'me:pw', '-d', 'data', ...headers, home.url))).status).toBe(0);
      const sent = (request) =>
        ['authorization', 'cookie', 'x-api-key', 'x-trace'].filter((name) => name in request.headers);
      expect([sent(home.requests[1]).length, sent(elsewhere.requests[0])]).toEqual([4, ['x-trace']]);
      expect(elsewhere.requests).toMatchObject([
        { method, body: Buffer.from(body), headers: { host: elsewhere.address } },
      ]);
    },
  );

  test.for(['/', 'file:///dev/null'])('a redirect to %s ends without a retry', async (location, { box, defer }) => {
    const { url } = defer(await serve([withHeaders(302, { location })]));
    expect((await box.retryctl(http('-L', '--events', 'events', url))).status).toBe(47);
    expect(box.events()).toMatchObject([{ outcome: '302', stop: 'not-retryable' }]);
  });

  test('Retry-After lengthens a wait, or ends the retries', async ({ box, defer }) => {
    const { url, requests } = defer(
      await serve([1, 301].map((seconds) => withHeaders(429, { 'retry-after': seconds }))),
    );
    expect((await box.retryctl(http('--events', 'events', url))).status).toBe(22);
    expect(box.events()).toMatchObject([{ wait: 1 }, { stop: 'retry-after-too-long' }]);
    expect(requests[1].at - requests[0].at).toBeGreaterThanOrEqual(1000);
  });

  test('a signal ends a request at once', async ({ box, defer }) => {
    const { url, requests } = defer(await serve([hang]));
    const run = box.start('retryctl', http(url));
    await until(() => requests.length > 0);
    run.child.kill('SIGINT');
    expect([(await run.done).signal, requests.length]).toEqual(['SIGINT', 1]);
  });

  test('-k accepts any certificate, and --http2 falls back if TLS offers no h2', async ({ box, defer }) => {
    const { url } = defer(await serve([200], { tls }));
    expect((await box.retryctl(http('-k', '--http2', url))).stdout).toBe('200 to request 1\n');
    expect((await box.retryctl(http(url), { env: { NODE_TLS_REJECT_UNAUTHORIZED: '0' } })).status).toBe(60);
  });

  test('a plain request is forwarded by a proxy, and a refused tunnel is a failure to connect', async ({
    box,
    defer,
  }) => {
    const [server, proxy] = [defer(await serve([200])), defer(await serveProxy({ refuseWith: 407 }))];
    const env = { all_proxy: proxy.url };
    expect((await box.retryctl(http(`${server.url}/a`), { env })).stdout).toBe('200 to request 1\n');
    expect(proxy.requests).toMatchObject([{ method: 'GET', url: `${server.url}/a` }]);
    expect(await box.retryctl(['http', `https://${server.address}`], { env })).toMatchObject({
      status: 7,
      stderr: expect.stringContaining('HTTP 407'),
    });
  });
});

test.for([
  ['http://a.test', { HTTP_PROXY: 'p' }, false],
  ['http://a.test', { https_proxy: 'p' }, false],
  ['http://a.test', { http_proxy: 'p', NO_PROXY: '*' }, false],
  ['http://b.a.test', { http_proxy: 'p', no_proxy: 'x, A.test' }, false],
  ['http://a.test', { http_proxy: 'p', no_proxy: '.a.test' }, false],
  ['http://ba.test', { http_proxy: 'p', no_proxy: 'a.test,' }, true],
  ['http://127.0.0.9', { http_proxy: 'p', no_proxy: '127.0.0.0/24' }, false],
  ['http://127.0.1.9', { http_proxy: 'p', no_proxy: '127.0.0.0/24' }, true],
  ['http://[::1]', { http_proxy: 'p', no_proxy: '::1' }, false],
])('%s with %j uses a proxy: %s', ([url, environment, usesProxy]) => {
  expect(proxyFor(new URL(url), environment) !== undefined).toBe(usesProxy);
});

test.for([
  ['12', 12n],
  ['Mon, 04 Jan 2027 00:00:30 GMT', 30n],
  ['Monday, 04-Jan-27 00:00:30 GMT', 30n],
  ['Mon Jan  4 00:00:30 2027', 30n],
  ['Sun, 03 Jan 2027 00:00:30 GMT', 0n],
  ['-5', undefined],
  ['.', undefined],
])('Retry-After: %s', ([value, seconds]) => {
  const expected = seconds && seconds * 1_000_000_000n;
  expect(retryAfterOf({ 'retry-after': value }, Date.parse('2027-01-04T00:00Z'))).toBe(expected);
  expect(retryAfterOf({ 'retry-after': value, date: 'Mon, 04 Jan 2027 00:00:00 GMT' }, 0)).toBe(expected);
});
