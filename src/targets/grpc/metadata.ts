import { headersNow, type HeaderSource } from '../../transport/header-sources.ts';
import { layerHeaders, USER_AGENT } from '../../transport/headers.ts';
import type { Header } from '../../transport/request.ts';

const PROTOCOL_HEADERS: readonly Header[] = [
  ['content-type', 'application/grpc'],
  ['te', 'trailers'],
  ['grpc-accept-encoding', 'gzip'],
];

const isBase64 = (text: string): boolean =>
  [/^[a-z\d+/]*=*$/i, /^[\w-]*=*$/].some((alphabet) => alphabet.test(text)) &&
  (text.includes('=') ? text.length % 4 === 0 && !text.includes('===') : text.length % 4 !== 1);

/** Binary metadata travels as base64. As in grpcurl, a value that is not base64 already stands for its own bytes. */
function encodeBinaryMetadata([name, value]: Header): Header {
  if (!/-bin$/i.test(name)) return [name, value];
  return [
    name,
    Buffer.from(value, isBase64(value) ? 'base64' : 'utf8')
      .toString('base64')
      .replace(/=+$/, ''),
  ];
}

/** One attempt's headers. */
export const metadataOf = (
  defaults: readonly Header[],
  own: readonly HeaderSource[],
  token: readonly HeaderSource[],
): Header[] =>
  layerHeaders([USER_AGENT], PROTOCOL_HEADERS, defaults, headersNow(own), headersNow(token)).map(encodeBinaryMetadata);
