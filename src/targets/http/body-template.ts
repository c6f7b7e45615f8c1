import { BadValue } from '../../common/problems.ts';
import { toBytes } from '../../system/bytes.ts';
import { bodyFromItemsFile, bodyOf, bytesOf, joinBodies } from '../../transport/body.ts';
import { formBody, type FormField, mapField } from '../../transport/form.ts';
import { encodeComponent } from '../../transport/request-target.ts';
import type { Body } from '../../transport/request.ts';
import { asFormValue, asPath, asText, type Context } from '../placeholders/contexts.ts';
import type { ItemData, Template } from '../placeholders/template.ts';
import { parseJson } from '../request/parse-json-request.ts';

/** A part that each item gives anew: some text, or the content of the file that the text names. */
export interface ItemPart {
  readonly template: Template;
  readonly context: Context | 'file';
  /** Its name for `--data-urlencode`. */
  readonly encodedAs?: Template;
}

export type BodyPart = Body | ItemPart;

export type BodyTemplate = {
  /** The Content-Type that goes with it. */
  readonly type: string | undefined;
  readonly parts: readonly BodyPart[];
} & (
  | { readonly kind: 'data' | 'json'; readonly separator: string }
  | { readonly kind: 'form'; readonly fields: readonly FormField<Template>[]; readonly boundary: string }
);

export const usesItem = ({ parts }: BodyTemplate): boolean => parts.some((part) => 'template' in part);

export async function urlEncoded(name: string, content: Body): Promise<Body> {
  const bytes = await bytesOf(content);
  if (!bytes) throw new BadValue('larger than 16 MiB, the most that is encoded; encode it first, and use -d');
  return bodyOf(Buffer.from((name && `${name}=`) + encodeComponent(bytes).replaceAll('%20', '+')));
}

function bodyOfPart(part: BodyPart, item: ItemData): Body | Promise<Body> {
  if (!('template' in part)) return part;
  const { template, context, encodedAs } = part;
  const content =
    context === 'file' ? bodyFromItemsFile(asPath(template, item)) : bodyOf(toBytes(context(template, item)));
  return encodedAs ? urlEncoded(asFormValue(encodedAs, item), content) : content;
}

/** Throws BadValue. */
export async function bodyFor(template: BodyTemplate, item: ItemData): Promise<Body> {
  const bodies: Body[] = [];
  for (const part of template.parts) bodies.push(await bodyOfPart(part, item));
  if (template.kind !== 'form') return joinBodies(bodies, template.separator);
  const fields = template.fields.map((field) => mapField(field, (text) => asText(text, item)));
  return formBody(fields, bodies, template.type ?? '', template.boundary);
}

/** Throws BadValue. A body that is too large to check passes. */
export async function checkJson(body: Body): Promise<void> {
  const bytes = await bytesOf(body);
  if (bytes) parseJson(new TextDecoder().decode(bytes), 'mend --json, or send it unchecked with -d');
}
