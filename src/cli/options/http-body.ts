import { randomUUID } from 'node:crypto';
import type { Notifier } from '../../common/notifier.ts';
import { messageOf, type Written } from '../../common/problems.ts';
import type { JobRequest } from '../../config/declaration.ts';
import { bodyFor, type BodyPart, type BodyTemplate, checkJson, urlEncoded } from '../../targets/http/body-template.ts';
import { asFormValue, asJson, asText, type Context } from '../../targets/placeholders/contexts.ts';
import {
  hasPlaceholder,
  SAMPLE_ITEM,
  type Template,
  type TemplateParser,
  WHOLE_ITEM,
} from '../../targets/placeholders/template.ts';
import { bodyFromFile, bodyOf } from '../../transport/body.ts';
import { type FormField, mapField, parseFormField } from '../../transport/form.ts';
import type { Body } from '../../transport/request.ts';
import { type ArgumentsOf, isStdinPath, type Use } from '../arguments.ts';
import type { HTTP_FLAGS } from '../flags/http-flags.ts';
import { known } from './http-from-job.ts';

export type HttpArguments = ArgumentsOf<typeof HTTP_FLAGS>;
type BodyUse = Use<keyof typeof HTTP_FLAGS>;

export const DATA_FLAGS = ['data', 'dataBinary', 'dataRaw', 'dataUrlencode'] as const;
const BYTES_TYPE = 'application/octet-stream';

const textBody = (text: string): Body => bodyOf(Buffer.from(text));
const whole = (part: BodyPart, type?: string): BodyTemplate => ({ kind: 'data', parts: [part], separator: '', type });

export class BodyReader {
  constructor(
    readonly args: HttpArguments,
    readonly notifier: Notifier,
    readonly templates: TemplateParser,
  ) {}

  #parse(use: Written, kind: 'text' | 'path' | 'json', text: string): Template {
    return this.args.problems.guard(() => this.templates[kind](text), use) ?? [];
  }

  /** A file that cannot be read is among the problems, and gives an empty body. Under `--each`, the item stands for stdin. */
  #file(use: Written, path: string): BodyPart {
    const { args, notifier } = this;
    if (args.flags.each && isStdinPath(path)) return { template: this.templates.use([WHOLE_ITEM]), context: asText };
    const template = this.#parse(use, 'path', path);
    if (hasPlaceholder(template)) return { template, context: 'file' };
    const read = (): Body => bodyFromFile(path, args.flags.maxBuffer, notifier);
    return (args.mayRead(path, use.label) && args.problems.parse(use, read)) || textBody('');
  }

  #text(use: Written, text: string, context: Context): BodyPart {
    const template = this.#parse(use, context === asJson ? 'json' : 'text', text);
    return hasPlaceholder(template) ? { template, context } : textBody(text);
  }

  /** `text`, `=text`, `name=text`, `@file` or `name@file`. */
  async #urlEncoded(use: BodyUse): Promise<BodyPart> {
    const [, name = '', separator, rest = use.text] =
      /^([^=]*)(=)(.*)$/s.exec(use.text) ?? /^([^@]*)(@)(.*)$/s.exec(use.text) ?? [];
    const part = separator === '@' ? this.#file(use, rest) : this.#text(use, rest, asText);
    const encodedAs = this.#parse(use, 'text', name);
    if ('template' in part) return { ...part, encodedAs };
    if (hasPlaceholder(encodedAs)) return { template: [rest], context: separator === '@' ? 'file' : asText, encodedAs };
    return urlEncoded(name, part).catch((error: unknown) => {
      this.args.problems.reject(use, messageOf(error));
      return part;
    });
  }

  async #partsOf(uses: readonly BodyUse[]): Promise<BodyPart[]> {
    const parts: BodyPart[] = [];
    for (const use of uses) {
      const isJson = use.name === 'json' || /^\s*[[{]/.test(use.text);
      if (use.name === 'dataUrlencode') parts.push(await this.#urlEncoded(use));
      else if (use.name !== 'dataRaw' && use.text.startsWith('@')) parts.push(this.#file(use, use.text.slice(1)));
      else parts.push(this.#text(use, use.text, isJson ? asJson : asFormValue));
    }
    return parts;
  }

  async #json(): Promise<BodyTemplate> {
    const { problems } = this.args;
    const uses = this.args.usesOf('json');
    const mistakesBefore = problems.found.length;
    const json: BodyTemplate = {
      kind: 'json',
      parts: await this.#partsOf(uses),
      separator: '',
      type: 'application/json',
    };
    // What a file or a whole item makes of it can be checked only then.
    const isTyped = json.parts.every((part) => !('template' in part) || part.context === asJson);
    if (problems.found.length === mistakesBefore && isTyped) {
      await bodyFor(json, SAMPLE_ITEM)
        .then(checkJson)
        .catch((error: unknown) => problems.catch(error, uses[0]));
    }
    return json;
  }

  /** As in curl, a Content-Type that the user gives gets the boundary added. */
  #form(givenType = 'multipart/form-data'): BodyTemplate {
    const { args } = this;
    const [fields, parts]: [FormField<Template>[], BodyPart[]] = [[], []];
    for (const use of args.usesOf('form')) {
      const field = args.problems.guard(() => parseFormField(use.text), use);
      if (!field) continue;
      const { mark, content } = field;
      parts.push(mark ? this.#file({ label: '--form', text: content }, content) : this.#text(use, content, asText));
      fields.push(mapField(field, (text) => this.#parse(use, mark && text === content ? 'path' : 'text', text)));
    }
    const boundary = randomUUID();
    const type = `${givenType.replace(/;\s*boundary=[^;]*/i, '')}; boundary=${boundary}`;
    return { kind: 'form', fields, parts, boundary, type };
  }

  #fromJob(job: JobRequest | undefined): BodyPart | undefined {
    const body = known(this.args, job?.body, 'give a body with -d');
    if (body?.encoding === 'path') return this.#file(body, body.text);
    if (body?.encoding !== 'base64') return body && textBody(body.text);
    // Node's decoder takes both alphabets, but skips anything else without a word.
    if (!/^[\w+/\s-]*=?=?\s*$/.test(body.text)) {
      this.args.problems.add("the job's body is not base64; encode it, or give a body with -d");
    }
    return bodyOf(Buffer.from(body.text, 'base64'));
  }

  /** The body from the flags, or else from the job. `givenType` is the user's own Content-Type. */
  async read(job: JobRequest | undefined, givenType: string | undefined): Promise<BodyTemplate | undefined> {
    const { args } = this;
    const { uploadFile, messageBody, messageBodyFromFile } = args.flags;
    if (args.has(...DATA_FLAGS)) {
      const parts = await this.#partsOf(args.usesOf(...DATA_FLAGS));
      return { kind: 'data', parts, separator: '&', type: 'application/x-www-form-urlencoded' };
    }
    if (args.has('json')) return this.#json();
    if (args.has('form')) return this.#form(givenType);
    if (uploadFile) return whole(this.#file(uploadFile, uploadFile.text === '.' ? '-' : uploadFile.text));
    if (messageBodyFromFile) return whole(this.#file(messageBodyFromFile, messageBodyFromFile.text), BYTES_TYPE);
    const part = messageBody ? textBody(messageBody.text) : this.#fromJob(job);
    return part && whole(part, BYTES_TYPE);
  }
}
