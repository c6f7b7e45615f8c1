import { basename } from 'node:path';
import { BadValue } from '../../common/problems.ts';
import { hasRawBytes, toBytes } from '../../system/bytes.ts';
import { encodeComponent, normalizeTarget, splitTarget } from '../../transport/request-target.ts';
import { type Address, parseUrl } from '../../transport/url.ts';

/** Where the item goes. */
export const PLACEHOLDER = '{}';

export interface UrlTemplate {
  readonly text: string;
  /** What an error calls it. */
  readonly label: string;
  /** The placeholder stands for the item. If it stands alone, the items are the URLs. */
  readonly hasItem: boolean;
  /** An App Engine job has only a path, which serves a URL that has none. */
  readonly defaultPath: string | undefined;
  /** As in curl, an upload to a folder gets this file's name. */
  readonly uploadedFile: string | undefined;
}

function fill(template: string, item: string): string {
  if (template === PLACEHOLDER) {
    if (hasRawBytes(item)) throw new BadValue('not UTF-8; percent-encode it');
    return item;
  }
  const encoded = encodeComponent(toBytes(item));
  // Servers take even an escaped `..` for the folder above.
  const isDots = (segment: string): boolean =>
    segment.includes(PLACEHOLDER) && /^\.\.?$/.test(segment.replaceAll(PLACEHOLDER, encoded));
  if (splitTarget(template).path.split('/').some(isDots)) {
    throw new BadValue("not sent, as it would lead out of the URL's path");
  }
  return template.replaceAll(PLACEHOLDER, encoded);
}

/** Throws BadValue. */
export function addressFor({ text, label, hasItem, defaultPath, uploadedFile }: UrlTemplate, item: string): Address {
  const { url, target: own } = parseUrl(hasItem ? fill(text, item) : text, label);
  const target = own === '/' && defaultPath ? normalizeTarget(defaultPath.replace(/^\/?/, '/')) : own;
  const { path, query } = splitTarget(target);
  if (uploadedFile === undefined || !path.endsWith('/')) return { url, target };
  return { url, target: path + encodeComponent(Buffer.from(basename(uploadedFile))) + query };
}
