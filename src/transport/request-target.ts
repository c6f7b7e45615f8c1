// A request's path and query. The URL class would escape characters that curl sends as typed, which breaks signatures.
import { percentEncode } from '../system/bytes.ts';

/** Escapes all but letters, digits and `-._~`, so that the result is one segment or value. */
export const encodeComponent = (bytes: Buffer): string => percentEncode(bytes, /[^\w.~-]/g);

function withoutDotSegments(path: string): string {
  const segments = path.split('/').slice(1);
  const kept: string[] = [];
  for (const segment of segments) {
    if (segment === '..') kept.pop();
    else if (segment !== '.') kept.push(segment);
  }
  if (/^\.\.?$/.test(segments.at(-1) ?? '')) kept.push('');
  return `/${kept.join('/')}`;
}

export function splitTarget(target: string): { readonly path: string; readonly query: string } {
  const [, path = '', query = ''] = /^([^?#]*)([^#]*)/.exec(target) ?? [];
  return { path, query };
}

/** It escapes only what cannot stand in a request line: spaces, control codes and all that is not ASCII. */
export function normalizeTarget(target: string): string {
  const { path, query } = splitTarget(target);
  return percentEncode(Buffer.from(withoutDotSegments(path) + query), /[^!-~]/g);
}

/** The target of a URL, or of a redirect's reference from the target `base`. */
export function targetOf(reference: string, base = '/'): string {
  const afterHost = /^(?:[a-z][\w+.-]*:\/*|\/\/)[^/?#\\]*(.*)/is.exec(reference)?.[1];
  if (afterHost !== undefined) return normalizeTarget(afterHost.replace(/^[/\\]?/, '/'));
  const { path } = splitTarget(base);
  if (reference.startsWith('/')) return normalizeTarget(reference);
  if (reference === '' || reference.startsWith('#')) return base;
  return normalizeTarget((reference.startsWith('?') ? path : path.replace(/[^/]*$/, '')) + reference);
}

/** As in curl, `-O` names a file for the last segment of the path, with its escapes left as they are. */
export function remoteName(target: string): string | undefined {
  const name = splitTarget(target).path.replace(/.*[/\\]/, '');
  return /^\.{0,2}$/.test(name) ? undefined : `./${name}`;
}

export function withQuery(target: string, pairs: string): string {
  const { path, query } = splitTarget(target);
  return pairs === '' ? target : normalizeTarget(path + (query || '?') + (/^$|[?&]$/.test(query) ? '' : '&') + pairs);
}
