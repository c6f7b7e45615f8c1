// Every way in which an attempt can fail after the server has said that it succeeded.
import { createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { brotliCompressSync, deflateRawSync, gzipSync } from 'node:zlib';
import { describe, expect } from 'vitest';
import {
  h2Frame,
  listen,
  makeCertificate,
  serve,
  serveFrames,
  serveRaw,
  withHeaders,
} from '../support/http-servers.ts';
import { QUICK, test } from '../support/sandbox.ts';

const bytes = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part, 'latin1')));
const sized = (headers, body) => bytes(`HTTP/1.1 200 OK\r\n${headers}\r\nContent-Length: ${body.length}\r\n\r\n`, body);
const chunked = (codings, body) =>
  bytes(
    `HTTP/1.1 200 OK\r\nTransfer-Encoding: ${codings}\r\n\r\n${body.length.toString(16)}\r\n`,
    body,
    '\r\n0\r\n\r\n',
  );
const GZIP = gzipSync('text');

/** Answers each connection with the next reply; the last repeats. */
async function serveReplies(...replies) {
  const requests = [];
  const server = await serveRaw((socket, chunk) => {
    if (!socket.writableEnded) socket.end(replies[requests.push(String(chunk)) - 1] ?? replies.at(-1));
  });
  return { ...server, requests };
}

describe.concurrent('a POST that is answered with', () => {
  test.for([
    ['a 204 that claims gzip', 'HTTP/1.1 204 No Content\r\nContent-Encoding: gzip\r\n\r\n', 0, '', 1],
    ['an empty body in an unknown coding', sized('Content-Encoding: zstd', ''), 0, '', 1],
    ['raw deflate', sized('Content-Encoding: deflate', deflateRawSync('text')), 0, 'text', 1],
    ['two codings', sized('Content-Encoding: gzip, br', brotliCompressSync(GZIP)), 0, 'text', 1],
    ['gzip with bytes after it', sized('Content-Encoding: gzip', bytes(GZIP, '\0\0\r\n')), 0, 'text', 1],
    ['a gzip transfer coding', chunked('gzip, chunked', GZIP), 0, 'text', 1],
    ['bare LFs', 'HTTP/1.1 200 OK\nContent-Length: 4\n\ntext', 0, 'text', 1],
    ['a folded line and a control byte', sized('X-A: 1\r\n 2\r\nX-B: \x01\x7f', 'text'), 0, 'text', 1],
    ['a length and chunks', chunked('chunked\r\nContent-Length: 99', 'text'), 0, 'text', 1],
    ['its length twice', sized('Content-Length: 4', 'text'), 0, 'text', 1],
    ['its length twice on one line', 'HTTP/1.1 200 OK\r\nContent-Length: 4, 4\r\n\r\ntext', 0, 'text', 1],
    ['a space before a colon', 'HTTP/1.1 200 OK\r\nX-A : 1\r\nContent-Length\t: 4\r\n\r\ntext', 0, 'text', 1],
    ['more than its length', bytes(sized('X: 1', 'text'), 'more'), 0, 'text', 1],
    [
      'a head of 200 KB',
      sized(
        Array(20)
          .fill(`X: ${'x'.repeat(10_000)}`)
          .join('\r\n'),
        'text',
      ),
      0,
      'text',
      1,
    ],
    ['many interim heads', bytes('HTTP/1.1 102 Processing\r\n\r\n'.repeat(99), sized('X: 1', 'text')), 0, 'text', 1],

    ['two lengths', sized('Content-Length: 5', 'text'), 56, '', 1],
    ['a head of 1 MB', sized(`X: ${'x'.repeat(1e6)}`, 'text'), 56, '', 1],
    ['half a head', 'HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 201 Created\r\nX-A', 56, '', 1],
    ['a chunk with no size', 'HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\ntext\r\n', 56, '', 1],
    ['unfinished gzip, sent whole', sized('Content-Encoding: gzip', GZIP.subarray(0, -8)), 56, '', 1],
    ['text that claims gzip', sized('Content-Encoding: gzip', 'plain text'), 61, '', 1],
    ['text that claims Brotli', sized('Content-Encoding: br', '\xff'.repeat(20)), 61, '', 1],
    ['an unknown coding', sized('Content-Encoding: zstd', 'text'), 61, '', 1],

    ['a body that is cut off', sized('X: 1', 'text').subarray(0, -1), 56, '', 1],
    ['chunks that are cut off', chunked('chunked', 'text').subarray(0, -6), 56, '', 1],
    ['gzip that is cut off', sized('Content-Encoding: gzip', GZIP).subarray(0, -5), 56, '', 1],
    ['half the head of an error', 'HTTP/1.1 503 Busy\r\nX-A', 56, '', 4],
  ])('%s', async ([, reply, status, stdout, sent], { box, defer }) => {
    const { url, requests } = defer(await serveReplies(reply));
    const result = await box.retryctl(['http', ...QUICK, '--compressed', '-X', 'POST', url]);
    expect([result.status, result.stdout, requests.length]).toEqual([status, stdout, sent]);
  });

  test('an HTTP/2 head that cannot be read is not sent again, though a GET is', async ({ box, defer }) => {
    // `:status: 200`, and then a header that HTTP/2 forbids.
    const head = h2Frame(1, 5, 1, bytes('\x88\0\x0aconnection\x05close'));
    const { url, requests } = defer(await serveFrames((socket) => socket.write(head)));
    await box.retryctl(['http', ...QUICK, '--http2', '-X', 'POST', url]);
    expect(requests).toHaveLength(1);
    await box.retryctl(['http', ...QUICK, '--http2', url]);
    expect(requests).toHaveLength(5);
  });

  test.for([
    ['a body', sized('X: 1', 'text').subarray(0, -1)],
    ['a head', 'HTTP/1.1 201 Created\r\nX-A'],
  ])('%s that is cut off is sent again only with --idempotent', async ([, reply], { box, defer }) => {
    const { url, requests } = defer(await serveReplies(reply));
    const { stderr } = await box.retryctl(['http', ...QUICK, '--events', 'events', '-X', 'PATCH', url]);
    expect([stderr, box.events()]).toMatchObject([expect.stringContaining('--idempotent'), [{ stop: 'carried-out' }]]);
    await box.retryctl(['http', ...QUICK, '--idempotent', '-X', 'PATCH', url]);
    expect(requests).toHaveLength(5);
  });

  test('a sloppy head, a byte at a time, succeeds', async ({ box, defer }) => {
    const reply = 'HTTP/1.1 100 Go\r\n\r\nHTTP/1.1 200 OK\r\nContent-Length : 2\r\nContent-Length: 2\r\n\r\nok';
    const trickle = async (socket) => {
      for (const byte of reply) await sleep(2, socket.setNoDelay().write(byte));
    };
    const { url } = defer(await serveRaw((socket) => void trickle(socket)));
    expect(await box.retryctl(['http', '-i', '-X', 'POST', url])).toMatchObject({ status: 0, stdout: reply });
  });

  test('200 HTTP/2 headers succeeds', async ({ box, defer }) => {
    const headers = Object.fromEntries(Array.from({ length: 200 }, (_, i) => [`x-${i}`, i]));
    const { url } = defer(await serve([withHeaders(200, headers, 'text')], { h2: true }));
    const { stdout } = await box.retryctl(['http', '--http2', '-i', '-X', 'POST', url]);
    expect(stdout).toMatch(/^HTTP\/2 200 \r\nx-0: 0\r\n.*x-199: 199\r\n.*\r\n\r\ntext$/s);
  });

  test('a redirect to its result is not sent again when that result fails', async ({ box, defer }) => {
    const { url, requests } = defer(await serve([withHeaders(303, { location: '/orders/7' }), 503, 200]));
    expect((await box.retryctl(['http', ...QUICK, '-L', '-d', 'order', url])).status).toBe(0);
    expect(requests.map(({ method, url: path }) => `${method} ${path}`)).toEqual([
      'POST /',
      'GET /orders/7',
      'GET /orders/7',
    ]);
  });
});

describe.concurrent('an answer that comes before the upload ends is the outcome', () => {
  test.for([
    ['with a length', 'Content-Length: 3\r\n', false],
    ['without a length', '', false],
    ['over TLS', 'Content-Length: 3\r\n', true],
  ])('%s', async ([, headers, isSecure], { box, defer }) => {
    box.write({ data: Buffer.alloc(30_000_000) });
    // Closing with unread data resets the connection.
    const refuse = (socket) =>
      socket
        .on('error', () => {})
        .once('data', () => socket.pause().write(`HTTP/1.1 413 No\r\n${headers}\r\nbig`, () => socket.destroy()));
    const server = isSecure ? (await import('node:tls')).createServer(makeCertificate(), refuse) : createServer(refuse);
    const { url } = defer(await listen(server, isSecure ? 'https' : 'http'));
    await box.bash(`for i in {1..5}; do retryctl http --profile local -k --events events -d @data ${url}; done`);
    expect(box.events().map(({ outcome, stop }) => `${outcome} ${stop}`)).toEqual(Array(5).fill('413 not-retryable'));
  });
});

describe.concurrent('a download that is cut at byte 5', () => {
  const WHOLE = sized('ETag: "1"', '0123456789');
  const part = (status, headers, body = '56789') => bytes(String(sized(headers, body)).replace('200', status));
  test.for([
    ['the rest', part('206', 'ETag: "1"\r\nContent-Range: bytes 5-9/10'), 2],
    ['the rest, with a 200', part('200', 'ETag: "1"\r\nContent-Range: bytes 5-9/10'), 3],
    ['a part that names no file', part('206', 'Content-Range: bytes 5-9/10', 'wrong'), 3],
    ['a part of another size of file', part('206', 'ETag: "1"\r\nContent-Range: bytes 5-9/11', 'wrong'), 3],
    ['a part that starts elsewhere', part('206', 'ETag: "1"\r\nContent-Range: bytes 4-8/10', '45678'), 3],
    ['more than its range', part('206', 'ETag: "1"\r\nContent-Range: bytes 5-6/10', '56xxx'), 3],
    ['an encoded part', part('206', 'ETag: "1"\r\nContent-Range: bytes 5-9/10\r\nContent-Encoding: gzip', 'wrong'), 3],
  ])('and then answered with %s is saved whole', async ([, second, sent], { box, defer }) => {
    const { url, requests } = defer(await serveReplies(WHOLE.subarray(0, -5), second, WHOLE));
    await box.retryctl(['http', ...QUICK, '-o', 'out', url]);
    expect([box.read('out'), requests.length]).toEqual(['0123456789', sent]);
  });

  test('a part is delivered only if it was asked for, and a page of items is no part', async ({ box, defer }) => {
    const replies = [part('200', 'Content-Range: bytes 0-4/10'), part('206', 'Content-Range: bytes 5-9/10')];
    const { url } = defer(await serveReplies(...replies, part('200', 'Content-Range: items 0-4/10')));
    const script = `for header in X:1 'Range: bytes=5-' X:1; do retryctl http -H "$header" ${url}; echo " $?"; done`;
    expect(await box.prints(script)).toBe('56\n56789 0\n56789 0');
  });
});
