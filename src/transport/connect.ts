import { once } from 'node:events';
import { connect as connectTcp, isIP, type Socket } from 'node:net';
import type { ConnectionOptions, SecureContext } from 'node:tls';
import { codeOf, reasonOf } from '../system/errors.ts';
import { authoritiesFromEnvironment } from './authorities.ts';
import type { Connection } from './connection.ts';
import { CURL, RequestFailure } from './failure.ts';
import { lookupFor, sharedLookup } from './lookup.ts';
import { type Header, hostOf, portOf } from './request.ts';
import { authorizationIn } from './secrets.ts';

export type TlsOptions = Pick<ConnectionOptions, 'ca' | 'cert' | 'key' | 'rejectUnauthorized' | 'servername'>;

export interface Endpoint {
  readonly url: URL;
  readonly proxy?: URL | undefined;
  readonly socketPath?: string | undefined;
}

export interface Route extends Endpoint {
  readonly tls: TlsOptions;
  /** The protocols to offer in a TLS handshake. */
  readonly alpn: readonly string[];
}

export const anonymous = (tls: TlsOptions): TlsOptions => ({ ...tls, cert: undefined, key: undefined });

/** Reading the authorities can take longer than a request. A run has one set of them, so the key is the certificate. */
const contexts = new Map<TlsOptions['cert'], SecureContext>();

/** Node's 250ms gives up on a far-away server's first address before it can answer. */
const TIME_PER_ADDRESS_MS = 1000;

const neverConnected = (message: string, curlStatus: number, permanent = false): RequestFailure =>
  new RequestFailure(message, curlStatus, { breakage: 'connect-failure', permanent });

/** Dialling a closed local port can pick that same port to dial from, and TCP then connects the socket to itself. */
const isConnectedToItself = (socket: Socket): boolean =>
  socket.localPort !== undefined &&
  socket.localPort === socket.remotePort &&
  socket.localAddress === socket.remoteAddress;

export async function dial({ url: server, proxy, socketPath }: Endpoint, connection: Connection): Promise<Socket> {
  const url = proxy ?? server;
  const host = hostOf(url);
  const lookup = lookupFor(host) ?? sharedLookup;
  const tcp = { host, port: portOf(url), lookup, autoSelectFamilyAttemptTimeout: TIME_PER_ADDRESS_MS };
  const socket = connectTcp(socketPath === undefined ? { ...tcp, noDelay: true } : { path: socketPath });
  connection.closeWith(socket);
  try {
    await once(socket, 'connect');
    if (isConnectedToItself(socket)) {
      // After an orderly close, the port would be kept from its server for a minute.
      socket.resetAndDestroy();
      throw new Error('connection refused');
    }
    return socket.on('error', () => {});
  } catch (error) {
    const role = proxy ? 'the proxy ' : '';
    if (/^(ENOTFOUND|EAI_)/.test(codeOf(error) ?? '')) {
      throw neverConnected(`cannot resolve ${role}${url.hostname}`, proxy ? CURL.proxyDns : CURL.dns);
    }
    throw neverConnected(
      `cannot connect to ${role}${socketPath ?? `${url.hostname}:${portOf(url)}`}: ${reasonOf(error)}`,
      CURL.connect,
    );
  }
}

async function secure(
  socket: Socket,
  url: URL,
  { tls, alpn }: Omit<Route, 'url'>,
  connection: Connection,
): Promise<Socket> {
  const { connect: connectTls, createSecureContext } = await import('node:tls');
  const host = tls.servername ?? hostOf(url);
  const authorities = (): TlsOptions['ca'] =>
    tls.ca ?? (tls.rejectUnauthorized ? authoritiesFromEnvironment() : undefined);
  const secureContext = contexts.get(tls.cert) ?? createSecureContext({ ...tls, ca: authorities() });
  contexts.set(tls.cert, secureContext);
  const servername = isIP(host) ? undefined : host;
  const secured = connectTls({ ...tls, secureContext, socket, host, servername, ALPNProtocols: [...alpn] });
  connection.closeWith(secured);
  try {
    await once(secured, 'secureConnect');
    // After an alert, Node leaves the socket open, and an HTTP/2 session would wait for it to close.
    return secured.on('error', () => secured.destroy());
  } catch (error) {
    const reason = reasonOf(error);
    if (!secured.authorizationError) throw neverConnected(`TLS handshake with ${host} failed: ${reason}`, CURL.tls);
    const message = `cannot verify the certificate of ${host}: ${reason}; --cacert FILE trusts another authority`;
    throw neverConnected(message, CURL.certificate, true);
  }
}

export function proxyHeaders(proxy: URL): Header[] {
  const authorization = authorizationIn(proxy);
  return authorization ? [['Proxy-Authorization', authorization]] : [];
}

async function tunnel(socket: Socket, url: URL, proxy: URL): Promise<void> {
  const { request } = await import('node:http');
  const path = `${url.hostname}:${portOf(url)}`;
  const headers = { Host: path, ...Object.fromEntries(proxyHeaders(proxy)), Connection: 'keep-alive' };
  await new Promise<void>((resolve, reject) => {
    const refuse = (why: string): void => reject(neverConnected(`the proxy opened no tunnel: ${why}`, CURL.connect));
    request({ method: 'CONNECT', path, headers, createConnection: () => socket })
      .on('connect', ({ statusCode = 0 }, _socket, early) => {
        if (early.length > 0) socket.unshift(early);
        if (statusCode >= 200 && statusCode < 300) resolve();
        else refuse(`HTTP ${statusCode}`);
      })
      .on('error', (error) => refuse(reasonOf(error)))
      .end();
  });
}

/** A plain HTTP/1.1 request is handed to the proxy as it is. Anything else needs a tunnel. */
export function isForwarded({ url, proxy, alpn }: Route): boolean {
  return proxy !== undefined && url.protocol === 'http:' && !alpn.includes('h2');
}

/** Opens a new connection, ready for the request. */
export async function connect(route: Route, connection: Connection): Promise<Socket> {
  const { url, proxy } = route;
  let socket = await dial(route, connection);
  if (proxy?.protocol === 'https:') {
    // The client certificate is meant for the server alone.
    const tls = { ca: route.tls.ca, rejectUnauthorized: route.tls.rejectUnauthorized };
    socket = await secure(socket, proxy, { proxy, tls, alpn: ['http/1.1'] }, connection);
  }
  if (proxy && !isForwarded(route)) await tunnel(socket, url, proxy);
  return url.protocol === 'https:' ? secure(socket, url, route, connection) : socket;
}
