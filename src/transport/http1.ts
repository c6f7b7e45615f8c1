import { type IncomingHttpHeaders, request as startRequest } from 'node:http';
import type { Socket } from 'node:net';
import { codeOf, reasonOf } from '../system/errors.ts';
import type { Connection } from './connection.ts';
import { broken, MalformedResponse, type RequestFailure } from './failure.ts';
import { mendHead } from './http1-head.ts';
import { headerValue, LARGEST_HEAD, type Request, type Response } from './request.ts';
import { upload, wireHeaders } from './wire.ts';

const STRICT_HEAD = /^HTTP\/1\.1 \d{3}[\t -~]*\r\n(?:[\w!#$%&'*+.^`|~-]+:[\t -~\x80-\xff]*\r\n)*\r\n$/;

/** Whether a head leaves no doubt about where its response ends, and so where the next begins. */
function isStrict(head: Buffer, headers: IncomingHttpHeaders): boolean {
  const coding = headers['transfer-encoding'];
  const hasOneLength = coding === undefined || (coding === 'chunked' && headers['content-length'] === undefined);
  return hasOneLength && STRICT_HEAD.test(head.toString('latin1'));
}

const isParseError = (error: unknown): boolean => codeOf(error)?.startsWith('HPE_') === true;

function failureOf(error: unknown): RequestFailure {
  return isParseError(error)
    ? new MalformedResponse(`malformed response: ${reasonOf(error)}`)
    : broken('reset', reasonOf(error));
}

/**
 * A server may answer and close before the upload has ended. Node destroys a socket on a failed write, and the
 * answer with it, so the failure is hidden from it. Reading then shows how the connection ended.
 */
function readOnAfterFailedWrite(socket: Socket, connection: Connection): void {
  const hiding = (done: () => void) => (error?: Error | null) => {
    connection.isUploadBroken ||= Boolean(error);
    done();
  };
  /* oxlint-disable no-underscore-dangle -- These are the names of Writable's hooks. */
  const [write, writev] = [socket._write.bind(socket), socket._writev?.bind(socket)];
  socket._write = (chunk, encoding, done) => write(chunk, encoding, hiding(done));
  socket._writev = writev && ((chunks, done) => writev(chunks, hiding(done)));
  connection.onClose(() => [Reflect.deleteProperty(socket, '_write'), Reflect.deleteProperty(socket, '_writev')]);
  /* oxlint-enable no-underscore-dangle */
}

/** `target` is the whole URL when the socket leads to a proxy. */
export function sendHttp1(socket: Socket, request: Request, target: string, connection: Connection): Promise<Response> {
  // The request goes out with the connection's first write, so from here on the server may have it.
  connection.stage = 'reset';
  const sentHead = mendHead(socket, connection);
  if (request.body) readOnAfterFailedWrite(socket, connection);
  const outgoing = startRequest({
    method: request.method,
    path: target,
    headers: wireHeaders(request).flat(),
    maxHeaderSize: LARGEST_HEAD,
    // It reads bare LFs, folded lines and control bytes, as curl does. That is safe, as such a connection is not used again.
    insecureHTTPParser: true,
    createConnection: () => socket,
  });
  // Without an agent, Node would close the socket whatever the header says.
  outgoing.shouldKeepAlive = headerValue(request.headers, 'connection') === 'keep-alive';
  upload(request.body, outgoing, connection);

  return new Promise((resolve, reject) => {
    outgoing.on('error', (error) => reject(failureOf(error)));
    const closedEarly = (): void => reject(broken('reset', 'the connection closed before a response'));
    outgoing.on('close', closedEarly).on('response', (body) => {
      outgoing.off('close', closedEarly);
      const { headers } = body;
      const endsWithConnection = !headers['content-length'] && !/chunked$/i.test(headers['transfer-encoding'] ?? '');
      const whole = new Promise<IncomingHttpHeaders>((succeed, fail) => {
        const cutOff = (): void => fail(broken('reset', 'the response was cut off'));
        body.on('error', cutOff).on('end', () => {
          // Over TLS, an answer can come before Node has noted that the request is out. Only then is the socket freed.
          const isAboutToBeFreed = outgoing.shouldKeepAlive && outgoing.writableEnded && !outgoing.writableFinished;
          if (isAboutToBeFreed) outgoing.once('close', () => succeed(body.trailers));
          else succeed(body.trailers);
        });
        outgoing.on('error', (error) => {
          if (body.complete) return;
          if (isParseError(error) && codeOf(error) !== 'HPE_INVALID_EOF_STATE') fail(failureOf(error));
          // Node takes a reset for the end of a body that has no stated length.
          else if (endsWithConnection) cutOff();
        });
      });
      const isAbandoned = (): boolean => connection.isClosed;
      const head = sentHead();
      // Node frees a socket once both messages are whole, and neither side has asked to close it.
      socket.once('free', () => {
        const isClean = isStrict(head, headers) && !connection.isUploadBroken;
        if (isClean) connection.reusable = { isPromised: /keep-alive/i.test(headers.connection ?? '') };
      });
      resolve({ status: body.statusCode ?? 0, headers, head, body, whole, isAbandoned });
    });
  });
}
