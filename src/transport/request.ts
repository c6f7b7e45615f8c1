import type { IncomingHttpHeaders } from 'node:http';
import type { Readable } from 'node:stream';

export type Header = readonly [name: string, value: string];

export interface Body {
  /** Null for a stream that was too long to hold, and so can be sent only once. */
  readonly size: number | null;
  /** Each is valid until the next is asked for. */
  chunks(): Iterable<Buffer> | AsyncIterable<Buffer>;
}

export interface Request {
  /** Where to connect. Its path and query are not used. */
  readonly url: URL;
  /** The path and query, as they are sent. */
  readonly target: string;
  readonly method: string;
  readonly headers: readonly Header[];
  readonly body: Body | undefined;
  /** The user says that sending it twice does no harm, whatever its method. */
  readonly isHarmlessTwice?: boolean;
}

export interface Response {
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  /** The status line and headers as they were sent, after those of any interim response. */
  readonly head: Buffer;
  readonly body: Readable;
  /** Resolves to the trailers if the body is whole. The body must be read for that to be known. */
  readonly whole: Promise<IncomingHttpHeaders>;
  /** Whether its exchange has ended. */
  readonly isAbandoned: () => boolean;
}

/** As much as curl takes. Node's default is 16 KiB. */
export const LARGEST_HEAD = 300 << 10;

export function headerValue(headers: readonly Header[], name: string): string | undefined {
  return headers.find(([other]) => other.toLowerCase() === name.toLowerCase())?.[1];
}

/** The defaults whose names are not there already. */
export const missingFrom = (headers: readonly Header[], defaults: readonly Header[]): Header[] =>
  defaults.filter(([name]) => headerValue(headers, name) === undefined);

/** The name to dial: an IPv6 address has brackets only in a URL. */
export const hostOf = (url: URL): string => url.hostname.replace(/^\[(.*)]$/, '$1');
export const portOf = (url: URL): number => Number(url.port || (url.protocol === 'https:' ? 443 : 80));

/** Whether sending it twice does the same as sending it once. */
export function isIdempotent({
  method,
  isHarmlessTwice = false,
}: Pick<Request, 'method' | 'isHarmlessTwice'>): boolean {
  return isHarmlessTwice || (method !== 'POST' && method !== 'PATCH');
}
