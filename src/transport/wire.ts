// What sending a request has in common on HTTP/1.1 and HTTP/2.
import type { Writable } from 'node:stream';
import { toBytes } from '../system/bytes.ts';
import type { Connection } from './connection.ts';
import { type Body, type Header, headerValue, missingFrom, type Request } from './request.ts';

/** Node writes a head's characters as Latin-1, so it is given one for each byte of UTF-8. */
const asBytes = (text: string): string => toBytes(text).toString('latin1');

/** With Host and Content-Length. */
export function wireHeaders({ url, method, headers, body }: Request): Header[] {
  const hasBody = body !== undefined || !['GET', 'HEAD', 'DELETE', 'OPTIONS', 'TRACE'].includes(method);
  const isFramed = !hasBody || headerValue(headers, 'transfer-encoding') !== undefined;
  const framing: Header =
    body?.size === null ? ['Transfer-Encoding', 'chunked'] : ['Content-Length', String(body?.size ?? 0)];
  const added = missingFrom(headers, [['Host', url.host], ...(isFramed ? [] : [framing])]);
  return [...added, ...headers].map(([name, value]) => [name, asBytes(value)]);
}

async function pump(body: Body | undefined, stream: Writable, connection: Connection): Promise<void> {
  for await (const chunk of body?.chunks() ?? []) {
    const error = stream.destroyed || (await new Promise<unknown>((resolve) => stream.write(chunk, resolve)));
    if (error || connection.isUploadBroken) return;
    connection.noteActivity();
  }
  stream.end();
}

/** Sends the body a piece at a time, and ends the request. A broken connection is reported by its own events. */
export function upload(body: Body | undefined, stream: Writable, connection: Connection): void {
  pump(body, stream, connection).catch(connection.fail);
}
