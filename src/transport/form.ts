// curl's -F. Node's FormData cannot give a text part a type, or send a file without a name, as curl does.
import { basename } from 'node:path';
import { BadValue } from '../common/problems.ts';
import { bodyOf, joinBodies } from './body.ts';
import { parseHeader } from './headers.ts';
import type { Body } from './request.ts';

/** One `-F`. */
export interface FormField {
  readonly name: string;
  /** The text, or with `isPath`, the file that holds it. */
  readonly content: string;
  readonly isPath: boolean;
  readonly fileName: string | undefined;
  readonly type: string | undefined;
  readonly headers: readonly string[];
}

/** The extensions that curl knows. */
const TYPES = new Map([
  ['gif', 'image/gif'],
  ['jpg', 'image/jpeg'],
  ['jpeg', 'image/jpeg'],
  ['png', 'image/png'],
  ['svg', 'image/svg+xml'],
  ['txt', 'text/plain'],
  ['htm', 'text/html'],
  ['html', 'text/html'],
  ['pdf', 'application/pdf'],
  ['xml', 'application/xml'],
]);
const typeOf = (name: string | undefined): string | undefined =>
  TYPES.get(/\.(\w+)$/.exec(name ?? '')?.[1]?.toLowerCase() ?? '');

const WORD = String.raw`\s*(?:"(?:[^"\\]|\\.)*"\s*(?=;|$)|[^;]*)`;
const CONTENT = new RegExp(`^([@<]?)(${WORD})`, 's');
/** A type keeps its own parameters, such as `; charset=utf-8`. */
const OPTION = new RegExp(
  String.raw`;\s*(?:type=((?:(?!;\s*(?:filename|headers|encoder)=).)*)|(filename|headers)=(${WORD}))`,
  'gisy',
);

function unquote(word: string): string {
  const quoted = /^"((?:[^"\\]|\\.)*)"$/s.exec(word.trim())?.[1];
  return quoted === undefined ? word.trim() : quoted.replaceAll(/\\(["\\])/g, '$1');
}

/** `name=text`, `name=@file` or `name=<file`, each with any of `;type=`, `;filename=` and `;headers=`. */
export function parseFormField(text: string): FormField {
  const [name = '', value] = text.split(/=(.*)/s);
  if (value === undefined) throw new BadValue('a --form field has no =; write name=text or name=@file');
  const [start = '', mark = '', word = ''] = CONTENT.exec(value) ?? [];
  const options = [...value.slice(start.length).matchAll(OPTION)];
  // curl would drop the rest, with a warning.
  if (options.reduce((read, [option]) => read + option, start).replace(/;$/, '') !== value.replace(/;$/, '')) {
    throw new BadValue(`a --form field has a ; that starts no type=, filename= or headers=; write name="a;b"`);
  }
  const valuesOf = (key: string): string[] =>
    options.filter((option) => option[2]?.toLowerCase() === key).map((option) => unquote(option[3] ?? ''));
  const content = unquote(word);
  const fileName = mark === '<' ? undefined : (valuesOf('filename').at(-1) ?? (mark ? basename(content) : undefined));
  const isUpload = mark === '@' && content !== '-';
  const guessed = typeOf(fileName) ?? (isUpload ? (typeOf(content) ?? 'application/octet-stream') : undefined);
  const type = options.findLast((option) => option[1] !== undefined)?.[1]?.trim() ?? guessed;
  const headers = valuesOf('headers');
  for (const header of [...headers, `Content-Type: ${type}`]) parseHeader(header);
  return { name, content, isPath: mark !== '', fileName, type, headers };
}

function headOf({ name, fileName, type, headers }: FormField, disposition: string): string {
  const parameter = (key: string, value: string): string =>
    `; ${key}="${value.replaceAll(/["\r\n]/g, encodeURIComponent)}"`;
  const names = (name ? parameter('name', name) : '') + (fileName === undefined ? '' : parameter('filename', fileName));
  const hasOwnType = headers.some((header) => /^content-type:/i.test(header));
  const lines = [
    `Content-Disposition: ${disposition}${names}`,
    ...(type && !hasOwnType ? [`Content-Type: ${type}`] : []),
    ...headers,
  ];
  return `${lines.join('\r\n')}\r\n\r\n`;
}

/** `bodies` has each field's content, and `type` is that of the whole request, such as multipart/form-data. */
export function formBody(fields: readonly FormField[], bodies: readonly Body[], type: string, boundary: string): Body {
  const disposition = /^multipart\/form-data/i.test(type) ? 'form-data' : 'attachment';
  const text = (content: string): Body => bodyOf(Buffer.from(content));
  const pieces = fields.flatMap((field, index) => [
    text(`--${boundary}\r\n${headOf(field, disposition)}`),
    bodies[index] ?? text(''),
    text('\r\n'),
  ]);
  return joinBodies([...pieces, text(`--${boundary}--\r\n`)], '');
}
