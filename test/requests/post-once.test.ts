// A POST under polling, and what else decides whether a request is sent again.
import { describe, expect } from 'vitest';
import { makeCertificate, serve, serveRaw, withHeaders } from '../support/http-servers.ts';
import { test } from '../support/sandbox.ts';

const POLL = 'http --until-json state=done --delay 1ms --tries 5 --events events';
const state = (name, status = 200, headers = {}) => withHeaders(status, headers, `{"state": "${name}"}`);
const linesOf = (requests) => requests.map(({ method, url }) => `${method} ${url}`);

describe.concurrent('a POST whose answer is unmet', () => {
  test.for([
    { flags: '', headers: { location: '/jobs/7' } },
    { flags: '-X POST', headers: { location: '/result', 'operation-location': 'jobs/7' } },
    { flags: '--until-status 200', headers: { location: '/jobs/7' } },
  ])('is sent once, and its address is polled through any failure: %j', async ({ flags, headers }, { box, defer }) => {
    const { url, requests } = defer(await serve([state('new', 202, headers), 404, state('running'), state('done')]));
    expect(await box.prints(`retryctl ${POLL} ${flags} --json {} ${url}/jobs`)).toBe('{"state": "done"}');
    expect(linesOf(requests)).toEqual(['POST /jobs', ...Array(3).fill('GET /jobs/7')]);
    expect([requests[1].body.length, requests[1].headers['content-type']]).toEqual([0, undefined]);
  });

  test('gives no credentials to an address of another origin', async ({ box, defer }) => {
    const other = defer(await serve([state('done')]));
    const { url } = defer(await serve([state('new', 202, { location: other.url })]));
    expect((await box.retryctl(`${POLL} -u a:b -d x ${url}`)).status).toBe(0);
    expect(other.requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);
  });

  test.for([{}, { location: 'urn:job:7' }])('is the last attempt with %j', async (headers, { box, defer }) => {
    const { url } = defer(await serve([state('new', 201, headers)]));
    const { status, stderr } = await box.retryctl(`${POLL} -d x ${url}`);
    expect([status, box.events()]).toMatchObject([1, [{ outcome: 'unmet', stop: 'carried-out' }]]);
    expect(stderr).toMatch(/add --idempotent\n{"state": "new"}\n$/);
  });

  test.for(['--idempotent', '--fail-on-output busy'])('is sent again with %s', async (flags, { box, defer }) => {
    const { url, requests } = defer(await serve([state('busy', 200, { location: '/other' }), state('done')]));
    expect((await box.retryctl(`${POLL} ${flags} -d x ${url}`)).status).toBe(0);
    expect(linesOf(requests)).toEqual(['POST /', 'POST /']);
  });
});

describe.concurrent('conditions', () => {
  test.for([
    ['', 2],
    ['--idempotent', 5],
    ['--retry-on any', 5],
  ])('a POST that is polled with %j gets %i attempts at a 503 and then 400s', async ([flags, sent], { box, defer }) => {
    const { url, requests } = defer(await serve([503, 400]));
    expect([await box.prints(`retryctl ${POLL} ${flags} -d x ${url}; echo $?`), requests.length]).toEqual(['22', sent]);
  });

  test('Retry-After adds nothing to a list that is given', async ({ box, defer }) => {
    const { url, requests } = defer(await serve([withHeaders(429, { 'retry-after': 0 }), 200]));
    const { status } = await box.retryctl(`http --tries 3 --retry-on connect-failure -d pay ${url}`);
    expect([status, requests.length]).toEqual([22, 1]);
  });
});

describe.concurrent('a redirect', () => {
  const redirect = (seconds) => withHeaders(302, { location: '/next', 'retry-after': seconds });

  test('is followed only after its Retry-After', async ({ box, defer }) => {
    const { url, requests } = defer(await serve([redirect('0.3'), 200]));
    expect((await box.retryctl(`http -L ${url}`)).status).toBe(0);
    expect(requests[1].at - requests[0].at).toBeGreaterThanOrEqual(300);
  });

  test.for(['--max-retry-after 1m', '--timeout 1m'])(
    'is not followed if that passes %s',
    async (limit, { box, defer }) => {
      const { url, requests } = defer(await serve([redirect('120'), 200]));
      await box.retryctl(`http -L --tries 3 --events events ${limit} ${url}`);
      expect([requests.length, box.events()]).toMatchObject([1, [{ outcome: '302', stop: 'retry-after-too-long' }]]);
    },
  );

  test('has the bytes of its query percent-encoded, as a typed one has', async ({ box, defer }) => {
    const targets = [];
    const answer = (socket, chunk) => {
      const isFirst = targets.push(String(chunk).split(' ')[1]) === 1;
      socket.end(
        isFirst ? 'HTTP/1.1 302 x\r\nLocation: /?a=\xc3\xa9&b=\xe9\r\n\r\n' : 'HTTP/1.1 204 x\r\n\r\n',
        'latin1',
      );
    };
    await box.retryctl(`http -L ${defer(await serveRaw(answer)).url}/?q=é`);
    expect(targets).toEqual(['/?q=%C3%A9', '/?a=%C3%A9&b=%E9']);
  });

  test('to another origin gets no client certificate', async ({ box, defer }) => {
    const client = makeCertificate();
    const tls = { ...makeCertificate(), requestCert: true, rejectUnauthorized: false };
    const seen = [];
    const noting = (answer) => (response) =>
      answer(response, seen.push(response.socket.getPeerCertificate().subject?.CN));
    const other = defer(await serve([noting(withHeaders(200, {}))], { tls }));
    const hops = [withHeaders(302, { location: '/same' }), withHeaders(302, { location: other.url })];
    const { url } = defer(await serve(hops.map(noting), { tls }));
    box.write({ 'client.pem': Buffer.concat([client.key, client.cert]) });
    await box.retryctl(`http -kL --cert client.pem ${url}`);
    expect(seen).toEqual(['test', 'test', undefined]);
  });
});
