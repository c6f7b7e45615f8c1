import { toBytes } from '../../system/bytes.ts';
import { bodyOf, bytesOf, joinBodies } from '../../transport/body.ts';
import { formBody, type FormField } from '../../transport/form.ts';
import { encodeComponent } from '../../transport/request-target.ts';
import type { Body } from '../../transport/request.ts';
import { parseJson } from '../request/parse-json-request.ts';

/** Fixed bytes, or the item, which under `--each` stands for stdin. `encodedAs` is its name for `--data-urlencode`. */
export type BodyPart = Body | { readonly isItem: true; readonly encodedAs?: string };

export type BodyTemplate = {
  /** The Content-Type that goes with it. */
  readonly type: string | undefined;
  readonly parts: readonly BodyPart[];
} & (
  | { readonly kind: 'data' | 'json'; readonly separator: string }
  | { readonly kind: 'form'; readonly fields: readonly FormField[]; readonly boundary: string }
);

export const usesItem = ({ parts }: BodyTemplate): boolean => parts.some((part) => 'isItem' in part);

export const urlEncoded = (name: string, bytes: Buffer): Body =>
  bodyOf(Buffer.from((name && `${name}=`) + encodeComponent(bytes).replaceAll('%20', '+')));

export function bodyFor(template: BodyTemplate, item: string): Body {
  const bodies = template.parts.map((part) => {
    if (!('isItem' in part)) return part;
    return part.encodedAs === undefined ? bodyOf(toBytes(item)) : urlEncoded(part.encodedAs, toBytes(item));
  });
  if (template.kind !== 'form') return joinBodies(bodies, template.separator);
  return formBody(template.fields, bodies, template.type ?? '', template.boundary);
}

/** Throws BadValue. A body that is too large to check passes. */
export async function checkJson(body: Body): Promise<void> {
  const bytes = await bytesOf(body);
  if (bytes) parseJson(new TextDecoder().decode(bytes), 'mend --json, or send it unchecked with -d');
}
