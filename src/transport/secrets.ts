import { unescape } from 'node:querystring';
import type { Header, Request } from './request.ts';
import { splitTarget } from './request-target.ts';

/** Headers that must not go to an origin other than the one they were meant for. */
export function isCredential([name]: Header): boolean {
  const words = /auth|cookie|token|secret|password|credential|signature|session|jwt|(?<!idempotency-)key/i;
  return words.test(name) || /(^|[-_])(sig|pass|passwd|passphrase|pwd|hmac|otp)$/i.test(name);
}

/** Whether the value of a header or a query parameter is masked. */
function isSecretName(name: string): boolean {
  return isCredential([name.replaceAll(/author(?!i[sz])|keyword|:authority/gi, ''), '']);
}

export function basicAuthorization(userAndPassword: string): string {
  return `Basic ${Buffer.from(userAndPassword).toString('base64')}`;
}

export function authorizationIn({ username, password }: URL): string | undefined {
  return username || password ? basicAuthorization(`${unescape(username)}:${unescape(password)}`) : undefined;
}

/** A URL, even a malformed one, without its password or query. */
export function withoutSecrets(url: string): string {
  return url.replace(/^([a-z][\w+.-]*:\/\/)?.*@/is, '$1…@').replace(/[?#].*/s, '?…');
}

const MASK = '***';
/** Hiding anything shorter would mostly blank out ordinary words and numbers. */
const SHORTEST_SECRET = 4;
/** A longer secret is looked for in pieces, since a regular expression has a largest size. */
const PIECES = /.{1,500}(?=.{100})|.+/gsu;

function secretsInHeader([name, value]: Header): string[] {
  if (!isSecretName(name)) return secretsInQuery(value);
  const basic = /^basic (.+)/i.exec(value)?.[1] ?? '';
  const [user = '', password = ''] = Buffer.from(basic, 'base64').toString().split(/:(.*)/s);
  const parts = value.split(/;\s*/).map((part) => part.replace(/^[\w.-]+(?: |=(?!=*$))/, ''));
  // With no password, as in `-u API_KEY:`, the user is the secret.
  return [value, ...parts, password || user];
}

function secretsInQuery(target: string): string[] {
  const pairs = splitTarget(target).query.slice(1).split('&');
  return pairs.flatMap((pair) => {
    const [name = '', value = ''] = pair.split(/=(.*)/s);
    return isSecretName(unescape(name)) ? [value, unescape(value), unescape(value.replaceAll('+', ' '))] : [];
  });
}

/** Matches a character as it is, escaped for JSON, or percent-encoded, even twice over. */
function spellingsOf(character: string): string {
  if (/[a-z\d]/i.test(character)) return character;
  const hex = (value: number, digits: number): string => value.toString(16).padStart(digits, '0');
  const units = character.split('').map((unit) => hex(unit.charCodeAt(0), 4));
  const literal = units.map((unit) => String.raw`\u${unit}`).join('');
  const json = units.map((unit) => String.raw`\\{1,2}u${unit}`).join('');
  const percent = [...Buffer.from(character)].map((byte) => `%(?:25)?${hex(byte, 2)}`).join('');
  const other = { ' ': String.raw`|\+`, '\t': String.raw`|\\t` }[character] ?? '';
  return String.raw`(?:${percent}|${json}|\\{0,3}${literal}${other})`;
}

/** Servers echo requests in their errors. This masks the request's credentials in such text. */
export function hideSecrets(text: string, { target, headers }: Pick<Request, 'target' | 'headers'>): string {
  const secrets = new Set([...secretsInQuery(target), ...headers.flatMap(secretsInHeader)]);
  const matches = [...secrets]
    .filter((secret) => secret.length >= SHORTEST_SECRET)
    .flatMap((secret) => secret.match(PIECES) ?? [])
    .flatMap((piece) => [...text.matchAll(new RegExp(Array.from(piece, spellingsOf).join(''), 'gi'))]);
  let hidden = '';
  let end = -1;
  // Matches may overlap, and then share one mask.
  for (const match of matches.toSorted((a, b) => a.index - b.index)) {
    if (match.index > end) hidden += text.slice(Math.max(end, 0), match.index) + MASK;
    end = Math.max(end, match.index + match[0].length);
  }
  return hidden + text.slice(Math.max(end, 0));
}

/** A request's or a response's head, with the values of credential-like headers and parameters masked. */
export function maskHead(head: string): string {
  const maskHeader = (line: string, name: string): string => (isSecretName(name) ? `${name}: ${MASK}` : line);
  const maskParameter = (pair: string, name: string): string => (isSecretName(name) ? `${name}=${MASK}` : pair);
  return head
    .replaceAll(/^(?!(?:www|proxy)-authenticate|access-control-)([\w.-]+):.*(?:\r?\n[ \t].*)*/gim, maskHeader)
    .replaceAll(/(?<=[?&#])([^?&#=\s]+)=[^&\s>]*/g, maskParameter)
    .replaceAll(/(?<=\/\/)[^/\s@]+@/g, `${MASK}@`);
}

const JSON_MEMBER = /("([\w.-]{1,99})"\s{0,9}:\s{0,9})(?:"[^"\\]*(?:\\.[^"\\]*){0,9999}"?|[\d.]+)/g;

/** A URL, a form or JSON, with the values of credential-like parameters and members masked. */
export function maskItem(item: string): string {
  const maskMember = (all: string, start: string, name: string): string =>
    isSecretName(name) ? `${start}"${MASK}"` : all;
  const maskFirstField = (all: string, name: string): string => (isSecretName(name) ? `${name}=${MASK}` : all);
  return maskHead(item.replaceAll(JSON_MEMBER, maskMember).replace(/^([\w.-]+)=[^&]*/, maskFirstField));
}
