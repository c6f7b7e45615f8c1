import {
  type ClientHttp2Session,
  type ClientHttp2Stream,
  connect,
  constants,
  type IncomingHttpHeaders,
  type OutgoingHttpHeaders,
} from 'node:http2';
import type { Socket } from 'node:net';
import { Readable } from 'node:stream';
import { codeOf, reasonOf } from '../system/errors.ts';
import type { Connection } from './connection.ts';
import { broken, CURL, RequestFailure } from './failure.ts';
import { isIdempotent, LARGEST_HEAD, type Request, type Response } from './request.ts';
import { upload, wireHeaders } from './wire.ts';

/** The default of 64 KiB makes a download wait for acknowledgements most of the time. */
const WINDOW_SIZE = 8 << 20;
const LARGEST_FRAME = 1 << 20;
/** Node's default is 128. */
const MOST_HEADERS = 5000;
const HTTP1_ONLY = new Set(['connection', 'keep-alive', 'proxy-connection', 'transfer-encoding', 'upgrade']);

/** With `joinsRepeats`, a header that is repeated is sent once, with all its values. */
function headersOf(request: Request, joinsRepeats: boolean): OutgoingHttpHeaders {
  const { url, target, method } = request;
  const headers = new Map([
    [':method', [method]],
    [':scheme', [url.protocol.slice(0, -1)]],
    [':path', [target]],
  ]);
  for (const [written, value] of wireHeaders(request)) {
    const name = written.toLowerCase().replace(/^host$/, ':authority');
    if (HTTP1_ONLY.has(name) || (name === 'te' && value !== 'trailers')) continue;
    headers.set(name, [...(headers.get(name) ?? []), value]);
  }
  const valueOf = (values: string[]): string | string[] =>
    joinsRepeats || values.length === 1 ? values.join(', ') : values;
  return Object.fromEntries([...headers].map(([name, values]) => [name, valueOf(values)]));
}

function openStream(session: ClientHttp2Session, request: Request): ClientHttp2Stream {
  const options = { endStream: request.body === undefined };
  try {
    return session.request(headersOf(request, false), options);
  } catch (error) {
    // Node refuses to repeat some headers, such as Authorization.
    if (codeOf(error) !== 'ERR_HTTP2_HEADER_SINGLE_VALUE') throw error;
    return session.request(headersOf(request, true), options);
  }
}

/** As curl shows it. `pairs` has each name followed by its value. */
function headOf(status: number, pairs: readonly string[]): Buffer {
  const lines = pairs.flatMap((name, i) => (i % 2 === 1 || name.startsWith(':') ? [] : `${name}: ${pairs[i + 1]}\r\n`));
  return Buffer.from(`HTTP/2 ${status} \r\n${lines.join('')}\r\n`, 'latin1');
}

/** Resolves once the server has shown that it speaks HTTP/2. Until then, it has certainly not had the request. */
function openSession(socket: Socket, { url }: Request, connection: Connection): Promise<ClientHttp2Session> {
  connection.stage = 'reset-before-request';
  const settings = {
    initialWindowSize: WINDOW_SIZE,
    maxFrameSize: LARGEST_FRAME,
    enablePush: false,
    maxHeaderListSize: LARGEST_HEAD,
  };
  const session = connect(url.origin, { createConnection: () => socket, settings, maxHeaderListPairs: MOST_HEADERS });
  connection.onClose(() => session.destroy());
  return new Promise((resolve, reject) => {
    const fail = (error?: unknown): void =>
      reject(
        broken(
          'reset-before-request',
          `the server started no HTTP/2 session: ${error ? reasonOf(error) : 'it hung up'}`,
        ),
      );
    session.on('error', fail).on('close', fail);
    session.once('remoteSettings', () => {
      session.setLocalWindowSize(WINDOW_SIZE);
      resolve(session);
    });
  });
}

/**
 * Node gives the same events for a whole stream and for one that is reset with NO_ERROR, which would save a cut-off
 * body. They differ only in that a reset marks the stream closed before it pushes the end, so `push` is watched.
 */
function watchForEnd(stream: ClientHttp2Stream): () => boolean {
  const push = stream.push.bind(stream);
  let sawEnd = false;
  stream.push = (chunk: Buffer | null): boolean => {
    sawEnd ||= chunk === null && !stream.closed && !stream.destroyed;
    return push(chunk);
  };
  return () => sawEnd;
}

/** A stream's bytes, and their number once it has closed. Node drops unread ones if the connection closes first. */
function collectBody(stream: ClientHttp2Stream): { readonly body: Readable; readonly size: Promise<number> } {
  const body = new Readable({ read: () => void stream.resume() });
  let received = 0;
  const pass = (chunk: Buffer): void => {
    received += chunk.length;
    if (!body.push(chunk)) stream.pause();
  };
  const size = new Promise<number>((resolve) => {
    stream.on('data', pass).once('close', () => {
      stream.off('data', pass);
      for (let unread: Buffer | null = stream.read(); unread; unread = stream.read()) pass(unread);
      body.push(null);
      resolve(received);
    });
  });
  return { body, size };
}

const unprocessed = (how: string): RequestFailure => broken('refused-stream', `the server ${how}, unprocessed`);

export async function sendHttp2(socket: Socket, request: Request, connection: Connection): Promise<Response> {
  const session = await openSession(socket, request, connection);
  if (session.closed || session.destroyed) throw unprocessed('closed the session before the request');
  connection.stage = 'reset';
  const stream = openStream(session, request);
  if (request.body) upload(request.body, stream, connection);

  let goAway: { readonly code: number; readonly lastProcessed: number } | undefined;
  let trailers: IncomingHttpHeaders = {};
  session.on('goaway', (code, lastProcessed) => (goAway = { code, lastProcessed }));
  const sawEnd = watchForEnd(stream);
  stream.on('trailers', (received: IncomingHttpHeaders) => (trailers = received));
  // A dropped connection gives `end` and no error, so the stream is judged at `close`.
  let isSessionUnreadable = false;
  stream.on('error', (error) => (isSessionUnreadable = codeOf(error) === 'ERR_HTTP2_ERROR'));
  const resetCode = (): number | undefined => {
    // Later versions of Node end the whole session for what it cannot read, and not just the stream.
    if (isSessionUnreadable) return constants.NGHTTP2_PROTOCOL_ERROR;
    return session.destroyed ? undefined : stream.rstCode;
  };
  const reset = (message: string): RequestFailure => {
    const code = resetCode();
    // Node gives this code to a response that it cannot read, and hides its status. It may have been a 2xx.
    const mayHaveSucceeded = code === constants.NGHTTP2_PROTOCOL_ERROR && !isIdempotent(request);
    if (!mayHaveSucceeded) return broken('reset', message, code);
    const reason = `a protocol error ended the stream; the ${request.method} may have succeeded, so it is not sent again`;
    return new RequestFailure(reason, CURL.reset, { breakage: 'reset', permanent: true }, code);
  };

  return new Promise((resolve, reject) => {
    stream.once('close', () => {
      // Node gives the streams that a GOAWAY ends its code, even those that the server has accepted.
      const wasRefused = stream.rstCode === constants.NGHTTP2_REFUSED_STREAM && goAway?.code !== stream.rstCode;
      if (goAway && (stream.id ?? Infinity) > goAway.lastProcessed) reject(unprocessed('left the request with GOAWAY'));
      else if (wasRefused) reject(unprocessed('refused the stream'));
      else reject(reset('the stream was reset before a response'));
    });
    stream.once('response', (headers, _flags, pairs: string[] = []) => {
      const status = headers[':status'] ?? 0;
      const hasBody = request.method !== 'HEAD' && status !== 204 && status !== 304;
      const promised = hasBody ? headers['content-length'] : undefined;
      const { body, size } = collectBody(stream);
      const whole = size.then((received) => {
        if (promised === undefined ? sawEnd() : received === Number(promised)) return trailers;
        throw reset('the response was cut off');
      });
      // A server may answer in full without reading the whole request.
      stream.once('end', () => stream.writableFinished || stream.close());
      resolve({ status, headers, head: headOf(status, pairs), body, whole, isAbandoned: () => connection.isClosed });
    });
  });
}
