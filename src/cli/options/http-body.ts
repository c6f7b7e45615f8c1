import type { Written } from '../../common/problems.ts';
import { parseJson } from '../../targets/request/parse-json-request.ts';
import { bodyFromFile, bodyOf, bytesOf, joinBodies } from '../../transport/body.ts';
import { formBody, parseFormField } from '../../transport/form.ts';
import { encodeComponent } from '../../transport/request-target.ts';
import type { Body } from '../../transport/request.ts';
import { type ArgumentsOf, isStdinPath, type Use } from '../arguments.ts';
import type { HTTP_FLAGS } from '../flags/http-flags.ts';
import { known } from './http-from-job.ts';
import type { RunningOptions } from './read-job.ts';

export type HttpArguments = ArgumentsOf<typeof HTTP_FLAGS>;
type BodyUse = Use<keyof typeof HTTP_FLAGS>;

/** The item counts only under `--each`, where it stands for stdin. */
type BodyMaker = (item: Buffer) => Body;

export interface RequestBody {
  readonly make: BodyMaker;
  /** The Content-Type that goes with it. */
  readonly type: string | undefined;
  readonly mustBeJson?: boolean;
}

const DATA_FLAGS = ['data', 'dataBinary', 'dataRaw', 'dataUrlencode'] as const;
export const NO_ITEM = Buffer.alloc(0);
const BYTES_TYPE = 'application/octet-stream';

const fixed =
  (body: Body): BodyMaker =>
  () =>
    body;
const textBody = (text: string): BodyMaker => fixed(bodyOf(Buffer.from(text)));

/** Throws BadValue. A body that is too large to check passes. */
export async function checkJson(body: Body): Promise<void> {
  const bytes = await bytesOf(body);
  if (bytes) parseJson(new TextDecoder().decode(bytes), 'mend --json, or send it unchecked with -d');
}

class BodyReader {
  usesItem = false;

  constructor(
    readonly args: HttpArguments,
    readonly running: RunningOptions,
  ) {}

  #isItem(path: string): boolean {
    const isItem = this.args.flags.each && isStdinPath(path);
    this.usesItem ||= isItem;
    return isItem;
  }

  /** A file that cannot be read is among the problems, and gives an empty body. */
  #read({ label, text }: Written, path: string): Body {
    const { args, running } = this;
    const read = (): Body => bodyFromFile(path, args.flags.maxBuffer, running.status);
    return (args.mayRead(path, label) && args.problems.parse({ label, text }, read)) || bodyOf(Buffer.alloc(0));
  }

  file(written: Written, path: string): BodyMaker {
    return this.#isItem(path) ? bodyOf : fixed(this.#read(written, path));
  }

  /** `text`, `=text`, `name=text`, `@file` or `name@file`. */
  async #urlEncoded(use: BodyUse): Promise<BodyMaker> {
    const [, name = '', separator, rest = use.text] =
      /^([^=]*)(=)(.*)$/s.exec(use.text) ?? /^([^@]*)(@)(.*)$/s.exec(use.text) ?? [];
    const encode = (bytes: Buffer): Body =>
      bodyOf(Buffer.from((name && `${name}=`) + encodeComponent(bytes).replaceAll('%20', '+')));
    if (separator === '@' && this.#isItem(rest)) return encode;
    const bytes = separator === '@' ? await bytesOf(this.#read(use, rest)) : Buffer.from(rest);
    if (!bytes) {
      this.args.problems.reject(use, 'larger than 16 MiB, the most that is encoded; encode it first, and use -d');
    }
    return fixed(encode(bytes ?? Buffer.alloc(0)));
  }

  async data(uses: readonly BodyUse[], separator: string): Promise<BodyMaker> {
    const parts: BodyMaker[] = [];
    for (const use of uses) {
      if (use.name === 'dataUrlencode') parts.push(await this.#urlEncoded(use));
      else if (use.name !== 'dataRaw' && use.text.startsWith('@')) parts.push(this.file(use, use.text.slice(1)));
      else parts.push(textBody(use.text));
    }
    return (item) =>
      joinBodies(
        parts.map((make) => make(item)),
        separator,
      );
  }

  async json(): Promise<RequestBody> {
    const { problems } = this.args;
    const mistakesBefore = problems.found.length;
    const make = await this.data(this.args.usesOf('json'), '');
    if (problems.found.length === mistakesBefore && !this.usesItem) {
      await checkJson(make(NO_ITEM)).catch((error: unknown) => problems.catch(error, this.args.usesOf('json')[0]));
    }
    return { make, type: 'application/json', mustBeJson: this.usesItem };
  }

  /** As in curl, a Content-Type that the user gives gets the boundary added. */
  async form(givenType = 'multipart/form-data'): Promise<RequestBody> {
    const fields = this.args
      .usesOf('form')
      .flatMap((use) => this.args.problems.guard(() => parseFormField(use.text), use) ?? []);
    const parts = fields.map((field) => {
      const { content, isPath } = field;
      return [field, isPath ? this.file({ label: '--form', text: content }, content) : textBody(content)] as const;
    });
    const boundary = (await import('node:crypto')).randomUUID();
    const mediaType = givenType.replace(/;\s*boundary=[^;]*/i, '');
    const make: BodyMaker = (item) =>
      formBody(
        parts.map(([field, makePart]) => [field, makePart(item)]),
        mediaType,
        boundary,
      );
    return { make, type: `${mediaType}; boundary=${boundary}` };
  }

  fromJob(): BodyMaker | undefined {
    const { args, running } = this;
    const body = known(args, running.file?.declaration.request?.body, 'give a body with -d');
    if (body?.encoding === 'path') return this.file(body, body.text);
    if (body?.encoding !== 'base64') return body && textBody(body.text);
    // Node's decoder takes both alphabets, but skips anything else without a word.
    if (!/^[\w+/\s-]*=?=?\s*$/.test(body.text)) {
      args.problems.add("the job's body is not base64; encode it, or give a body with -d");
    }
    return fixed(bodyOf(Buffer.from(body.text, 'base64')));
  }
}

async function readBody(reader: BodyReader, givenType: string | undefined): Promise<RequestBody | undefined> {
  const { args } = reader;
  const { uploadFile, messageBody, messageBodyFromFile } = args.flags;
  if (args.has(...DATA_FLAGS)) {
    return { make: await reader.data(args.usesOf(...DATA_FLAGS), '&'), type: 'application/x-www-form-urlencoded' };
  }
  if (args.has('json')) return reader.json();
  if (args.has('form')) return reader.form(givenType);
  if (uploadFile) {
    return { make: reader.file(uploadFile, uploadFile.text === '.' ? '-' : uploadFile.text), type: undefined };
  }
  if (messageBodyFromFile) {
    return { make: reader.file(messageBodyFromFile, messageBodyFromFile.text), type: BYTES_TYPE };
  }
  const make = messageBody ? textBody(messageBody.text) : reader.fromJob();
  return make && { make, type: BYTES_TYPE };
}

/** The body from the flags, or else from the job. `givenType` is the user's own Content-Type. */
export async function readRequestBody(
  args: HttpArguments,
  running: RunningOptions,
  givenType: string | undefined,
): Promise<(RequestBody & { readonly dependsOnItem: boolean }) | undefined> {
  const reader = new BodyReader(args, running);
  const body = await readBody(reader, givenType);
  return body && { ...body, dependsOnItem: reader.usesItem };
}
