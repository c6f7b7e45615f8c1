import { describe, expect } from 'vitest';
import { CONDITIONS, GRPC_STATUSES } from '../../src/policy/conditions.ts';
import { PROTOS } from '../support/grpc-server.mjs';
import {
  cutOff,
  H2,
  makeCertificate,
  reset,
  serve,
  serveFrames,
  serveRaw,
  withHeaders,
} from '../support/http-servers.ts';
import { freePort } from '../support/ports.mjs';
import { SKIPPING_TIME, test, until } from '../support/sandbox.ts';

const BROKEN = ['any', '5xx', 'gateway-error', 'reset'];
const UNSENT = [...BROKEN, 'reset-before-request'];
const UNCONNECTED = [...UNSENT, 'connect-failure'];
const REFUSED = [...BROKEN, 'refused-stream'];
const H2_ONLY = '--http2-prior-knowledge';

const h2 = (...answers) => serve(answers, { h2: true });
const frames = (...list) => serveFrames((socket) => socket.end(Buffer.concat(list)));
const raw = (bytes) => serveRaw((socket) => socket.end(bytes));
const overTls = (server) => ({ ...server, url: server.url.replace('http', 'https') });
const nowhere = (url) => ({ url, stop() {} });

/** Lets an hour pass whenever it has heard something, and never answers. */
const silent = (box) => serveRaw(() => box.write({ hours: `${box.read('hours')}\n` }));
const inAnHour = (limit) => `--connect-timeout 9h --read-timeout 9h ${limit} 1h`;

/** Each kind of failure: a server that gives it, the conditions that retry it, curl's status, and other flags. */
const HTTP_KINDS = {
  'connection refused': [async () => nowhere(`http://127.0.0.1:${await freePort()}`), UNCONNECTED, 7],
  // No resolver is asked about a label of over 63 characters.
  'DNS failure': [() => nowhere(`http://${'x'.repeat(64)}.invalid`), UNCONNECTED, 6],
  'TLS handshake failure': [async () => overTls(await raw('not TLS\r\n')), UNCONNECTED, 35],
  'untrusted certificate': [
    () => serve([200], { tls: makeCertificate() }).then((server) => ({ ...server, requests: undefined })),
    [],
    60,
  ],
  'connect timeout': [async (box) => overTls(await silent(box)), UNCONNECTED, 28, inAnHour('--connect-timeout')],
  'deadline while connecting': [async (box) => overTls(await silent(box)), UNCONNECTED, 28, inAnHour('-m')],
  'closed before the request': [() => raw(''), UNSENT, 56, H2_ONLY],
  'reset before the headers': [() => serve([reset]), BROKEN, 56],
  'closed before the headers': [() => raw(''), BROKEN, 56],
  'malformed headers': [() => raw('HTTP/1.1 500 No\r\nno colon\r\n\r\n'), BROKEN, 56],
  'malformed headers after a 200': [() => raw('HTTP/1.1 200 OK\r\nno colon\r\n\r\n'), [], 56],
  'cut off mid-body': [() => serve([cutOff]), BROKEN, 56],
  'cut off between chunks': [() => raw('HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n'), BROKEN, 56],
  'read timeout': [silent, BROKEN, 28, inAnHour('--read-timeout')],
  'attempt deadline': [silent, BROKEN, 28, inAnHour('--attempt-deadline')],
  'overall timeout': [silent, [], 28, inAnHour('--timeout')],
  'HTTP/2 REFUSED_STREAM': [() => frames(H2.resetStream(7)), REFUSED, 56, H2_ONLY],
  'HTTP/2 other reset': [() => h2(reset), BROKEN, 56, H2_ONLY],
  'HTTP/2 GOAWAY, unprocessed': [() => frames(H2.goAway(0, 0)), REFUSED, 56, H2_ONLY],
  'HTTP/2 GOAWAY with an error, unprocessed': [() => frames(H2.goAway(0, 11)), REFUSED, 56, H2_ONLY],
  'HTTP/2 GOAWAY, accepted and closed': [() => frames(H2.goAway(1, 0)), BROKEN, 56, H2_ONLY],
  'HTTP/2 GOAWAY with REFUSED_STREAM, accepted': [() => frames(H2.goAway(1, 7)), BROKEN, 56, H2_ONLY],
  'HTTP/2 GOAWAY, accepted and answered': [() => frames(H2.goAway(1, 0), H2.ok, H2.data('a', true)), [], 0, H2_ONLY],
  'HTTP/2 closed mid-body': [() => frames(H2.ok, H2.data('a', false)), BROKEN, 56, H2_ONLY],
  'HTTP/2 GOAWAY mid-body': [() => frames(H2.ok, H2.data('a', false), H2.goAway(1, 0)), BROKEN, 56, H2_ONLY],
  'HTTP/2 cancelled mid-body': [() => frames(H2.ok, H2.data('a', false), H2.resetStream(8)), BROKEN, 56, H2_ONLY],
  'HTTP/2 reset without an error mid-body': [
    () => frames(H2.ok, H2.data('a', false), H2.resetStream(0)),
    BROKEN,
    56,
    H2_ONLY,
  ],
  'HTTP/2 reset without an error after the body': [
    () => frames(H2.ok, H2.data('a', true), H2.resetStream(0)),
    [],
    0,
    H2_ONLY,
  ],
  'HTTP/2 short of its length': [() => h2(cutOff), BROKEN, 56, H2_ONLY],
  'HTTP 200': [() => serve([withHeaders(200, {}, 'a')]), [], 0],
  'rate limited by Envoy': [() => serve([withHeaders(503, { 'x-envoy-ratelimited': 'true' })]), ['any'], 22],
};
const BY_STATUS = {
  301: [],
  400: [],
  404: [],
  408: [],
  409: ['retriable-4xx'],
  429: ['retriable-status-codes'],
  500: ['5xx'],
  501: ['5xx', 'retriable-status-codes'],
  502: ['5xx', 'gateway-error'],
  503: ['5xx', 'gateway-error'],
  504: ['5xx', 'gateway-error'],
};
for (const [status, conditions] of Object.entries(BY_STATUS)) {
  HTTP_KINDS[`HTTP ${status}`] = [() => serve([Number(status)]), ['any', ...conditions], 22];
  HTTP_KINDS[`HTTP/2 ${status}`] = [() => h2(Number(status)), ['any', ...conditions], 22, H2_ONLY];
}

const inHeaders = (code) => (response) =>
  response.stream.respond({ ':status': 200, 'grpc-status': code }, { endStream: true });
const inTrailers = (code) => (response) => {
  response.addTrailers({ 'grpc-status': code });
  response.end(Buffer.alloc(5));
};
const GRPC_KINDS = {
  'ok in trailers': [() => h2(inTrailers(0)), [], 0],
  'ok without a message': [() => h2(inHeaders(0)), [], 77],
  'HTTP 503 without a status': [() => h2(503), ['any', 'unknown', '5xx', 'gateway-error'], 78],
  'HTTP 200 without a status': [() => h2(200), ['any', 'unknown'], 66],
  'connection refused': [HTTP_KINDS['connection refused'][0], UNCONNECTED, 78],
  REFUSED_STREAM: [() => frames(H2.resetStream(7)), REFUSED, 78],
  'another reset': [() => h2(reset), BROKEN, 77],
};
for (const [code, name] of [...GRPC_STATUSES.entries()].slice(1)) {
  const conditions = ['any', name];
  GRPC_KINDS[`${name} in headers`] = [() => h2(inHeaders(code)), conditions, 64 + code];
  GRPC_KINDS[`${name} in trailers`] = [() => h2(inTrailers(code)), conditions, 64 + code];
}

const HTTP = { words: (url) => `http ${url}`, body: 'a' };
const GRPC = {
  words: (url) => `grpc --plaintext --import-path ${PROTOS} --proto test/echo.proto ${new URL(url).host} test.Echo/Say`,
  body: '{}\n',
};

async function tryConditions(box, conditions, [startServer, , , flags = ''], { words }) {
  const server = await startServer(box);
  const statuses = conditions.includes('retriable-status-codes') ? '--retry-status-codes 429,501' : '';
  const policy = `--profile gateway --tries 2 --min-backoff 0 --retry-on ${conditions.join()} ${statuses}`;
  const env = flags.includes('1h') ? SKIPPING_TIME : {};
  box.write({ events: '' });
  const { status, stdout } = await box.retryctl(
    `${words(server.url)} ${policy} --events events ${flags}`.trim().split(/ +/),
    { env },
  );
  const attempts = box.events().length;
  await until(() => !server.sockets || server.sockets.size >= attempts);
  server.stop();
  return {
    attempts,
    requests: server.requests?.length ?? attempts,
    connections: server.sockets?.size ?? attempts,
    status,
    stdout,
  };
}

// A list retries what any of its conditions does, so one run serves for all those that must not.
describe.concurrent.for([
  ['http', HTTP_KINDS, HTTP],
  ['grpc', GRPC_KINDS, GRPC],
])('every condition against every %s failure', ([, kinds, protocol]) => {
  test.for(Object.keys(kinds))('%s', async (name, { box }) => {
    const [, retriedBy, status] = kinds[name];
    const others = CONDITIONS.filter((condition) => !retriedBy.includes(condition));
    const stdout = status === 0 ? protocol.body : '';
    for (const conditions of [others, ...retriedBy.map((condition) => [condition])]) {
      const attempts = conditions === others ? 1 : 2;
      const expected = { attempts, requests: attempts, connections: attempts, status, stdout };
      expect(await tryConditions(box, conditions, kinds[name], protocol), conditions.join()).toEqual(expected);
    }
  });
});
