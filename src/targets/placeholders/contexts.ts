// How an item is written in each context, so that it stays data there. Each function throws BadValue where it cannot.
import { BadValue } from '../../common/problems.ts';
import { hasRawBytes, percentEncode, toBytes } from '../../system/bytes.ts';
import { platform } from '../../system/platform.ts';
import { encodeComponent, splitTarget } from '../../transport/request-target.ts';
import { type Escaper, fill, type ItemData, type Template } from './template.ts';

export type Context = (template: Template, item: ItemData) => string;

const escaping =
  (escape: Escaper): Context =>
  (template, item) =>
    fill(template, item, escape);

function requireText(text: string, wayOut: string): string {
  if (hasRawBytes(text)) throw new BadValue(`it is not UTF-8, ${wayOut}`);
  return text;
}

export const asText = escaping(({ text }) => text);
export const asFormValue = escaping(({ text }) => encodeComponent(toBytes(text)));

export const asArgument = escaping(({ text }) => {
  if (text.includes('\0')) throw new BadValue('an argument cannot hold NUL; if NUL ends the items, add -0');
  return platform().passesRawBytes ? text : requireText(text, 'which Node cannot pass on here');
});

export const asJson = escaping(({ text, json }, { isJsonValue }) => {
  if (isJsonValue && json !== undefined) return json;
  const quoted = JSON.stringify(requireText(text, 'which JSON must be; convert it with iconv'));
  return isJsonValue ? quoted : quoted.slice(1, -1);
});

export const asHeaderValue: Context = (template, item) => {
  const value = asText(template, item);
  if (/^[ \t]|[ \t]$/.test(value)) throw new BadValue("a header cannot carry the space at its value's start or end");
  return value;
};

/** Stands in front of each filling while the segments are checked. Neither a typed nor an escaped text can hold it. */
const MARK = '\0';

export const asUrl: Context = (template, item) => {
  // A placeholder that stands alone is the whole URL.
  if (template.length === 1 && typeof template[0] !== 'string') {
    return requireText(asText(template, item), 'which a URL must be; percent-encode it');
  }
  const marked = fill(template, item, ({ text }, { keepsSlashes }) => {
    const encoded = keepsSlashes ? percentEncode(toBytes(text), /[^\w.~/-]/g) : encodeComponent(toBytes(text));
    return MARK + encoded.replaceAll('/', `/${MARK}`);
  });
  // Servers take even an escaped `..` for the folder above, and an empty segment or `.` for the whole collection.
  const segments = splitTarget(marked)
    .path.split('/')
    .filter((segment) => segment.includes(MARK));
  const names = segments.map((segment) => segment.replaceAll(MARK, ''));
  const keepsSlashes = template.some((part) => typeof part !== 'string' && part.keepsSlashes);
  const isNoName = (name: string): boolean => name === '' || name === '.';
  if (names.includes('..') || (names.length > 0 && (keepsSlashes ? names.every(isNoName) : names.some(isNoName)))) {
    throw new BadValue("it would lead out of the URL's path");
  }
  return marked.replaceAll(MARK, '');
};

/** The folder that the typed start of a path names. */
export const folderOf = ([start]: Template): string =>
  (typeof start === 'string' && start.replace(/[^/]*$/, '')) || './';

/** A path in or under the template's folder. It is never `-`, which would be stdin or stdout. */
export const asPath: Context = (template, item) => {
  const marked = fill(template, item, ({ text }) => {
    if (text.includes('\0')) throw new BadValue("a file's name cannot hold NUL; if NUL ends the items, add -0");
    return MARK + text.replaceAll('/', `/${MARK}`);
  });
  const path = marked.replaceAll(MARK, '');
  const goesUp = (segment: string): boolean => segment.includes(MARK) && segment.replaceAll(MARK, '') === '..';
  if (marked.split('/').some(goesUp) || (marked.startsWith(MARK) && path.startsWith('/'))) {
    throw new BadValue('it would lead out of the folder; give relative paths, and type the folder before the {}');
  }
  return path === '-' ? './-' : path;
};
