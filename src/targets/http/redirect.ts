import type { IncomingHttpHeaders } from 'node:http';
import { percentEncode } from '../../system/bytes.ts';
import { CURL, permanentFailure, TooLarge } from '../../transport/failure.ts';
import { targetOf } from '../../transport/request-target.ts';
import type { Request } from '../../transport/request.ts';
import { isCredential } from '../../transport/secrets.ts';

export const REDIRECT_STATUSES = new Set([301, 302, 303, 307, 308]);
/** As in curl. */
export const MOST_REDIRECTS = 50;

export interface Redirect {
  readonly status: number;
  readonly location: string;
  /** As in curl, a method that was given with `-X` is kept. */
  readonly keepsMethod: boolean;
}

/** Node reads a header as Latin-1, which keeps the bytes that the server sent. */
const escaped = (location: string): string => percentEncode(Buffer.from(location, 'latin1'), /[\x80-\xff]/g);

function httpUrlOf(location: string, base: URL): URL | undefined {
  const url = URL.canParse(escaped(location), base.href) ? new URL(escaped(location), base) : undefined;
  return url && /^https?:$/.test(url.protocol) ? url : undefined;
}

/** Whether the redirect leads to the result of the request, instead of asking for it to be sent elsewhere. */
export function leadsToResult({ method }: Request, { status }: Redirect): boolean {
  return status === 303 ? method !== 'HEAD' : status < 303 && method === 'POST';
}

/** Where to GET the state of what a request has started, if its answer names an HTTP URL. */
export function addressToPoll({ url }: Request, headers: IncomingHttpHeaders): Redirect | undefined {
  const location = String(headers['operation-location'] ?? headers.location ?? '');
  return location !== '' && httpUrlOf(location, url) ? { status: 303, location, keepsMethod: false } : undefined;
}

/** The request that follows a redirect. */
export function redirected(request: Request, redirect: Redirect): Request {
  const url = httpUrlOf(redirect.location, request.url);
  if (!url) throw permanentFailure(CURL.redirects, 'redirected to something that is no HTTP URL');

  const dropsBody = leadsToResult(request, redirect);
  if (!dropsBody && request.body?.size === null) throw new TooLarge('redirected, but the body could be sent only once');
  const isElsewhere = url.origin !== request.url.origin;
  const headers = request.headers.filter((header) => {
    const name = header[0].toLowerCase();
    if (isElsewhere && (isCredential(header) || name === 'host')) return false;
    return !(dropsBody && /^(content-|transfer-encoding$)/.test(name));
  });
  const next = { ...request, url, target: targetOf(escaped(redirect.location), request.target), headers };
  return dropsBody ? { ...next, method: redirect.keepsMethod ? request.method : 'GET', body: undefined } : next;
}
