// curl's -F. Node's FormData cannot give a text part a type, or send a file without a name, as curl does.
import { basename } from 'node:path';
import { BadValue } from '../common/problems.ts';
import { toBytes } from '../system/bytes.ts';
import { bodyOf, joinBodies } from './body.ts';
import { parseHeader } from './headers.ts';
import type { Body } from './request.ts';

/** One `-F`. */
export interface FormField<Text = string> {
  readonly name: Text;
  /** `@` uploads the file that `content` names, and `<` takes the text from it. */
  readonly mark: string;
  readonly content: Text;
  readonly fileName: Text | undefined;
  readonly type: Text | undefined;
  readonly headers: readonly Text[];
}

export function mapField<A, B>(field: FormField<A>, map: (text: A) => B): FormField<B> {
  const [fileName, type] = [field.fileName, field.type].map((text) => (text === undefined ? undefined : map(text)));
  return {
    ...field,
    name: map(field.name),
    content: map(field.content),
    fileName,
    type,
    headers: field.headers.map(map),
  };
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
  const type = options.findLast((option) => option[1] !== undefined)?.[1]?.trim();
  const field = {
    name,
    mark,
    content: unquote(word),
    fileName: valuesOf('filename').at(-1),
    type,
    headers: valuesOf('headers'),
  };
  checkHeaders(field);
  return field;
}

function checkHeaders({ headers, type }: FormField): void {
  for (const header of [...headers, `Content-Type: ${type}`]) parseHeader(header);
}

function headOf(field: FormField, disposition: string): string {
  checkHeaders(field);
  const { name, mark, content, headers } = field;
  const fileName = mark === '<' ? undefined : (field.fileName ?? (mark ? basename(content) : undefined));
  const isUpload = mark === '@' && content !== '-';
  const type =
    field.type ?? typeOf(fileName) ?? (isUpload ? (typeOf(content) ?? 'application/octet-stream') : undefined);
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
  const text = (content: string): Body => bodyOf(toBytes(content));
  const pieces = fields.flatMap((field, index) => [
    text(`--${boundary}\r\n${headOf(field, disposition)}`),
    bodies[index] ?? text(''),
    text('\r\n'),
  ]);
  return joinBodies([...pieces, text(`--${boundary}--\r\n`)], '');
}
