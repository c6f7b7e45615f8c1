import { version } from '../../package.json';
import { BadValue, quote } from '../common/problems.ts';
import type { Header } from './request.ts';

export const USER_AGENT: Header = ['User-Agent', `retryctl/${version}`];

const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;
// oxlint-disable-next-line no-control-regex -- they would end the header, or start another
const CONTROL_CODE = /[\0-\x08\x0a-\x1f\x7f]/;

/** A header to send, or with a null value, the name of a default one to leave out. */
export type HeaderEdit = readonly [name: string, value: string | null];

// These errors never show a value, which may be a secret.
export function checkHeader(name: string, value: string): Header {
  if (!TOKEN.test(name)) throw new BadValue("a header's name is not valid; use letters, digits and - before the colon");
  if (CONTROL_CODE.test(value)) {
    throw new BadValue(`the value of header ${quote(name)} holds a line break or control code; remove it`);
  }
  return [name, value];
}

/** As curl reads `-H`: `Name: value` sets, `Name:` removes, and `Name;` sends an empty value. */
export function parseHeader(text: string): HeaderEdit {
  const [, name, separator, rest = ''] = /^([^:;]*)(:|;$)(.*)$/s.exec(text) ?? [];
  if (name === undefined) throw new BadValue("a header has no colon; write it as 'Name: value'");
  const [, value] = checkHeader(name, rest.replaceAll(/^[ \t]+|[ \t]+$/g, ''));
  return [name, value === '' && separator === ':' ? null : value];
}

/** Each layer replaces or removes the headers of the same names in the layers before it. */
export function layerHeaders(...layers: readonly (readonly HeaderEdit[])[]): Header[] {
  const merged = layers.reduce((below, layer) => {
    if (layer.length === 0) return below;
    const names = new Set(layer.map(([name]) => name.toLowerCase()));
    return [...below.filter(([name]) => !names.has(name.toLowerCase())), ...layer];
  }, []);
  return merged.filter((header): header is Header => header[1] !== null);
}

export function parseMethod(text: string): string {
  const method = text.toUpperCase();
  if (!TOKEN.test(method) || method === 'CONNECT') {
    throw new BadValue('not a method to send; use one such as GET or POST');
  }
  return method;
}
