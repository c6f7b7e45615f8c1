import type { Socket } from 'node:net';
import type { Nanos } from '../common/duration.ts';
import type { Notifier } from '../common/notifier.ts';
import { BadValue } from '../common/problems.ts';
import type { AttemptAbort } from '../engine/target.ts';
import { isSuccessStatus } from '../policy/conditions.ts';
import { connect, isForwarded, proxyHeaders, type Route, type TlsOptions } from './connect.ts';
import { Connection } from './connection.ts';
import { CURL, MalformedResponse, permanentFailure, RequestFailure } from './failure.ts';
import type { IdleSockets } from './idle-sockets.ts';
import { proxyFor } from './proxy.ts';
import { type Header, missingFrom, type Request, type Response } from './request.ts';
import { maskHead } from './secrets.ts';
import { wireHeaders } from './wire.ts';

export interface Transport {
  readonly tls: TlsOptions;
  /** `preferred` lets a TLS server choose HTTP/1.1 instead. */
  readonly http2: 'never' | 'preferred' | 'required';
  readonly connectTimeout: Nanos | null;
  readonly readTimeout: Nanos | null;
  /** A Unix socket to use in place of the URL's host and any proxy. */
  readonly socketPath?: string | undefined;
  /** Is shown each head that is sent (`>`) or received (`<`), with its credentials masked. */
  readonly trace?: ((direction: '>' | '<', head: string) => void) | undefined;
}

/** The same transport, which shows its heads as `curl -v` does. */
export function traced(transport: Transport, notifier: Notifier): Transport {
  return {
    ...transport,
    trace: (direction, head) => notifier.quote(head.trimEnd().replaceAll(/^|(?<=\n)/g, `${direction} `)),
  };
}

const OFFERS = { never: ['http/1.1'], preferred: ['h2', 'http/1.1'], required: ['h2'] } as const;

function headOf(request: Request, version: string): string {
  const headers = wireHeaders(request).map(([name, value]) => `${name}: ${Buffer.from(value, 'latin1').toString()}`);
  return [`${request.method} ${request.target} HTTP/${version}`, ...headers].join('\n');
}

/** Marks a failure that follows a 2xx. What was cut off may come whole next time, but what cannot be understood will not. */
function afterSuccess(error: unknown, { status = 0 }: Connection): unknown {
  if (!isSuccessStatus(status) || !(error instanceof RequestFailure)) return error;
  const message = `${error.message}; the server had answered ${status}, so the request is not sent again`;
  const failure =
    error instanceof MalformedResponse
      ? new RequestFailure(message, error.curlStatus, { ...error.outcome, permanent: true })
      : error;
  failure.followsSuccess = true;
  return failure;
}

/** An idle socket if there is one, or else a new one. It becomes idle in turn if its response ends cleanly. */
async function borrowSocket(route: Route, connection: Connection, idleSockets: IdleSockets): Promise<Socket> {
  const server = `${route.url.origin} ${route.tls.cert !== undefined}`;
  const used = await idleSockets.take(server);
  if (used) connection.closeWith(used);
  const socket = used ?? (await connect(route, connection));
  connection.onClose(() => {
    const { reusable, status } = connection;
    if (used && status === undefined) idleSockets.distrust(server);
    if (!reusable || socket.destroyed) return;
    connection.isSocketKept = true;
    idleSockets.put(server, socket, reusable.isPromised);
  });
  return socket;
}

async function send(
  request: Request,
  transport: Transport,
  connection: Connection,
  idleSockets: IdleSockets | undefined,
): Promise<Response> {
  const { url, target } = request;
  const { tls, socketPath } = transport;
  const route: Route = {
    url,
    socketPath,
    proxy: socketPath === undefined ? proxyFor(url) : undefined,
    tls,
    alpn: OFFERS[transport.http2],
  };
  const keepsAlive = idleSockets !== undefined && transport.http2 === 'never';
  connection.limitSilence(transport.connectTimeout, `no connection to ${url.host}`);
  const socket = await (keepsAlive ? borrowSocket(route, connection, idleSockets) : connect(route, connection));
  connection.limitSilence(transport.readTimeout, 'the server was silent');

  const declined = transport.http2 === 'preferred' && 'alpnProtocol' in socket && socket.alpnProtocol !== 'h2';
  const usesHttp2 = transport.http2 !== 'never' && !declined;
  if (usesHttp2) {
    transport.trace?.('>', maskHead(headOf(request, '2')));
    return (await import('./http2.ts')).sendHttp2(socket, request, connection);
  }
  const forwarder = isForwarded(route) ? route.proxy : undefined;
  const defaults: Header[] = [
    ['Connection', keepsAlive ? 'keep-alive' : 'close'],
    ...(forwarder ? proxyHeaders(forwarder) : []),
  ];
  const sent = { ...request, headers: [...request.headers, ...missingFrom(request.headers, defaults)] };
  transport.trace?.('>', maskHead(headOf(sent, '1.1')));
  return (await import('./http1.ts')).sendHttp1(socket, sent, forwarder ? url.origin + target : target, connection);
}

/**
 * Sends exactly one request, and lets `receive` read the response. Without `idleSockets`, the connection is a new one and is
 * then closed. The body comes paused. Whatever goes wrong on the way is thrown as a RequestFailure.
 */
export async function exchange<T>(
  request: Request,
  transport: Transport,
  abort: AttemptAbort,
  receive: (response: Response) => Promise<T>,
  idleSockets?: IdleSockets,
): Promise<T> {
  const connection = new Connection(abort);
  const converse = async (): Promise<T> => {
    const response = await send(request, transport, connection, idleSockets);
    connection.status = response.status;
    transport.trace?.('<', maskHead(response.head.toString()));
    // `receive` need not wait for a body that it does not want.
    response.whole.catch(() => {});
    connection.noteActivity();
    response.body.pause().on('data', () => connection.noteActivity());
    return receive(response);
  };
  try {
    return await Promise.race([connection.failed, converse()]);
  } catch (error) {
    // A redirect can lead to a proxy or certificate variable that the first URL did not need.
    throw error instanceof BadValue ? permanentFailure(CURL.connect, error.message) : afterSuccess(error, connection);
  } finally {
    connection.close();
  }
}
