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

/** A count such as `max_tokens=4096` is none, though `token=4096` is. */
function isSecret(name: string, value: string): boolean {
  return isSecretName(name) && !(/(tokens|keys)$/i.test(name) && /^\s*[\d.]+\s*$/.test(value));
}

/** A JSON member with a string or a number. */
const JSON_MEMBER = /("([\w.-]{1,99})"\s{0,9}:\s{0,9})("[^"\\]*(?:\\.[^"\\]*){0,9999}"?|[\d.]+)/g;

/** JSON tells a number from text, and only a password or a one-time code may be a secret as a number. */
function isSecretMember(name: string, json: string): boolean {
  return isSecretName(name) && (json.startsWith('"') || /pass|pwd|otp/i.test(name));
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
    return isSecret(unescape(name), value) ? [value, unescape(value), unescape(value.replaceAll('+', ' '))] : [];
  });
}

const FORM_PART = /^Content-Disposition: [^;\r\n]*; name="([^"]*)"(?:\r\n.+)*\r\n\r\n(.*)/gm;

function textOfJson(json: string): string {
  try {
    return String(JSON.parse(json));
  } catch {
    return json.slice(1);
  }
}

/** In JSON, a form or a multipart form. */
function secretsInBody(text: string): string[] {
  const members = [...text.matchAll(JSON_MEMBER)].filter(([, , name = '', json = '']) => isSecretMember(name, json));
  const parts = [...text.matchAll(FORM_PART)].filter(([, name = '', value = '']) => isSecret(name, value));
  return [
    ...members.map((member) => textOfJson(member[3] ?? '')),
    ...parts.map((part) => part[2] ?? ''),
    ...(/^[\w.%[\]-]+=/.test(text) ? secretsInQuery(`?${text.trim().replaceAll('#', '%23')}`) : []),
  ];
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

/** What a request has told its server. */
export interface Sent extends Pick<Request, 'target' | 'headers'> {
  readonly bodyText?: string | undefined;
}

/** Servers echo requests in their errors. This masks the request's credentials in such text. */
export function hideSecrets(text: string, { target, headers, bodyText = '' }: Sent): string {
  if (text === '') return text;
  const secrets = new Set([...secretsInQuery(target), ...headers.flatMap(secretsInHeader), ...secretsInBody(bodyText)]);
  // A body may hold thousands, and letters and digits have only one spelling.
  const lowered = text.toLowerCase();
  const mayBeThere = (piece: string): boolean =>
    (piece.match(/[a-z\d]+/gi) ?? []).every((run) => lowered.includes(run.toLowerCase()));
  const matches = [...secrets]
    .filter((secret) => secret.length >= SHORTEST_SECRET)
    .flatMap((secret) => secret.match(PIECES) ?? [])
    .filter(mayBeThere)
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

const maskPair = (pair: string, name: string, value: string): string =>
  isSecret(name, value) ? `${name}=${MASK}` : pair;

/** Up to the last @ of the authority, or of the whole URL if a password has a slash that should have been escaped. */
const USER_IN_URL = /(?<=\/\\?\/)(?:[^/\s:@[]{1,999}:(?!\d+(?:[/?#\s"]|$))[^\s"]{0,999}|[^/\s"]{1,9999})@/g;

/** A request's or a response's head, with the values of credential-like headers and parameters masked. */
export function maskHead(head: string): string {
  const maskHeader = (line: string, name: string, value: string): string =>
    isSecret(name, value) ? `${name}: ${MASK}` : line;
  return head
    .replaceAll(USER_IN_URL, `${MASK}@`)
    .replaceAll(/^(?!(?:www|proxy)-authenticate|access-control-)([\w.-]+):(.*(?:\r?\n[ \t].*)*)/gim, maskHeader)
    .replaceAll(/(?<=[?&#])([^?&#=\s]+)=([^&\s>]*)/g, maskPair);
}

/** `bob:secret@host` or `secret@host/path`, but not a mail address, `host:80/a@b` or `image:tag@sha256:…`. */
const USER_WITHOUT_SCHEME =
  /(?<=^|[\s"'=,])[^\s/:@"'=,]{1,999}(?::(?!\\?\/\\?\/|\d+[/?#])[^\s"]{0,999}@(?!sha\d+:)|@(?=[\w.-]{1,255}(?::\d+)?\/))/g;

/** A URL, a connection string, a form or JSON, with its passwords and credential-like values masked. */
export function maskItem(item: string): string {
  const maskMember = (all: string, start: string, name: string, json: string): string =>
    isSecretMember(name, json) ? `${start}"${MASK}"` : all;
  const masked = item
    .replaceAll(JSON_MEMBER, maskMember)
    .replaceAll(USER_WITHOUT_SCHEME, `${MASK}@`)
    .replace(/^([\w.-]+)=([^&]*)/, maskPair)
    .replaceAll(/(?<=[\s;,])([\w.-]{1,99})=('[^']*'|[^\s;]*)/g, maskPair);
  return maskHead(masked);
}

/** Whether what follows this text is a credential, as after `?token=`, `--password ` or `Authorization: Bearer `. */
function isCredentialsPlace(before: string, after: string): boolean {
  const end = before.slice(-200);
  const names = [
    /([\w.-]+)\\?["']?(?:=|: ?)\\?["']?(?:(?:bearer|basic|token) )?[\w.-]*$/i,
    /(?:^|\s)--?([\w-]+) ["']?$/,
  ];
  const isInUser = /\/\/[^/\s]*$/.test(before) && /^[^/\s]*@/.test(after);
  return (
    isInUser ||
    /(^|\s)(-u|--user)[\s=]*\S*:\S*$/.test(end) ||
    names.some((name) => isSecretName(name.exec(end)?.[1] ?? ''))
  );
}

/** How messages and events name the items that go wherever `placeholder` stands in these texts. */
export function itemNamer(templates: readonly string[], placeholder: RegExp): (item: string) => string {
  const takesCredential = (text: string): boolean =>
    [...text.matchAll(placeholder)].some(({ index }) => isCredentialsPlace(text.slice(0, index), text.slice(index)));
  return templates.some(takesCredential) ? () => MASK : maskItem;
}
