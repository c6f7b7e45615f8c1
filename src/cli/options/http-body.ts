import { randomUUID } from 'node:crypto';
import type { Notifier } from '../../common/notifier.ts';
import type { Written } from '../../common/problems.ts';
import type { JobRequest } from '../../config/declaration.ts';
import {
  bodyFor,
  type BodyPart,
  type BodyTemplate,
  checkJson,
  urlEncoded,
  usesItem,
} from '../../targets/http/body-template.ts';
import { bodyFromFile, bodyOf, bytesOf } from '../../transport/body.ts';
import { parseFormField } from '../../transport/form.ts';
import type { Body } from '../../transport/request.ts';
import { type ArgumentsOf, isStdinPath, type Use } from '../arguments.ts';
import type { HTTP_FLAGS } from '../flags/http-flags.ts';
import { known } from './http-from-job.ts';

export type HttpArguments = ArgumentsOf<typeof HTTP_FLAGS>;
type BodyUse = Use<keyof typeof HTTP_FLAGS>;

const DATA_FLAGS = ['data', 'dataBinary', 'dataRaw', 'dataUrlencode'] as const;
const BYTES_TYPE = 'application/octet-stream';

const textBody = (text: string): Body => bodyOf(Buffer.from(text));
const whole = (part: BodyPart, type?: string): BodyTemplate => ({ kind: 'data', parts: [part], separator: '', type });

export class BodyReader {
  constructor(
    readonly args: HttpArguments,
    readonly notifier: Notifier,
  ) {}

  /** A file that cannot be read is among the problems, and gives an empty body. */
  #file({ label, text }: Written, path: string): BodyPart {
    const { args, notifier } = this;
    if (args.flags.each && isStdinPath(path)) return { isItem: true };
    const read = (): Body => bodyFromFile(path, args.flags.maxBuffer, notifier);
    return (args.mayRead(path, label) && args.problems.parse({ label, text }, read)) || textBody('');
  }

  /** `text`, `=text`, `name=text`, `@file` or `name@file`. */
  async #urlEncoded(use: BodyUse): Promise<BodyPart> {
    const [, name = '', separator, rest = use.text] =
      /^([^=]*)(=)(.*)$/s.exec(use.text) ?? /^([^@]*)(@)(.*)$/s.exec(use.text) ?? [];
    if (separator !== '@') return urlEncoded(name, Buffer.from(rest));
    const file = this.#file(use, rest);
    if ('isItem' in file) return { ...file, encodedAs: name };
    const bytes = await bytesOf(file);
    if (!bytes) {
      this.args.problems.reject(use, 'larger than 16 MiB, the most that is encoded; encode it first, and use -d');
    }
    return urlEncoded(name, bytes ?? Buffer.alloc(0));
  }

  async #partsOf(uses: readonly BodyUse[]): Promise<BodyPart[]> {
    const parts: BodyPart[] = [];
    for (const use of uses) {
      if (use.name === 'dataUrlencode') parts.push(await this.#urlEncoded(use));
      else if (use.name !== 'dataRaw' && use.text.startsWith('@')) parts.push(this.#file(use, use.text.slice(1)));
      else parts.push(textBody(use.text));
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
    if (problems.found.length === mistakesBefore && !usesItem(json)) {
      await checkJson(bodyFor(json, '')).catch((error: unknown) => problems.catch(error, uses[0]));
    }
    return json;
  }

  /** As in curl, a Content-Type that the user gives gets the boundary added. */
  #form(givenType = 'multipart/form-data'): BodyTemplate {
    const { args } = this;
    const fields = args.usesOf('form').flatMap((use) => args.problems.guard(() => parseFormField(use.text), use) ?? []);
    const parts = fields.map(({ content, isPath }) =>
      isPath ? this.#file({ label: '--form', text: content }, content) : textBody(content),
    );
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
