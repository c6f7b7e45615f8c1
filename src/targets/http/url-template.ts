import { basename } from 'node:path';
import { toBytes } from '../../system/bytes.ts';
import { encodeComponent, normalizeTarget, splitTarget } from '../../transport/request-target.ts';
import { type Address, parseUrl } from '../../transport/url.ts';
import { asText, asUrl } from '../placeholders/contexts.ts';
import type { ItemData, Template } from '../placeholders/template.ts';

export interface UrlTemplate {
  readonly text: Template;
  /** What an error calls it. */
  readonly label: string;
  /** An App Engine job has only a path, which serves a URL that has none. */
  readonly defaultPath: string | undefined;
  /** As in curl, an upload to a folder gets this file's name. */
  readonly uploadedFile: Template | undefined;
}

/** Throws BadValue. */
export function addressFor({ text, label, defaultPath, uploadedFile }: UrlTemplate, item: ItemData): Address {
  const { url, target: own } = parseUrl(asUrl(text, item), label);
  const target = own === '/' && defaultPath ? normalizeTarget(defaultPath.replace(/^\/?/, '/')) : own;
  const { path, query } = splitTarget(target);
  if (uploadedFile === undefined || !path.endsWith('/')) return { url, target };
  return { url, target: path + encodeComponent(toBytes(basename(asText(uploadedFile, item)))) + query };
}
