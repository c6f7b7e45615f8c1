// Builds the request from curl's flags, gcloud's flags and the job in a `--from` file.
import type { Notifier } from '../../common/notifier.ts';
import type { Written } from '../../common/problems.ts';
import { splitGcloudMap } from '../../common/values.ts';
import type { Declaration, JobRequest } from '../../config/declaration.ts';
import { bodyFor, type BodyTemplate, usesItem } from '../../targets/http/body-template.ts';
import type { ItemHeader, RequestTemplate } from '../../targets/http/request-template.ts';
import { hasPlaceholder, SAMPLE_ITEM, type TemplateParser } from '../../targets/placeholders/template.ts';
import { headersNow, type HeaderSource } from '../../transport/header-sources.ts';
import {
  checkHeader,
  type HeaderEdit,
  layerHeaders,
  parseHeader,
  parseMethod,
  USER_AGENT,
} from '../../transport/headers.ts';
import { ENCODINGS } from '../../transport/read-body.ts';
import { type Header, headerValue } from '../../transport/request.ts';
import { basicAuthorization } from '../../transport/secrets.ts';
import type { Address } from '../../transport/url.ts';
import { BodyReader, type HttpArguments } from './http-body.ts';
import { known, readJobHeaders } from './http-from-job.ts';
import { readUrlTemplate } from './http-url.ts';
import { checkUser, readHeaderFlag } from './read-headers.ts';

function defaultHeaders(args: HttpArguments, contentType: string | undefined): Header[] {
  const headers: Header[] = [USER_AGENT, ['Accept', args.has('json') ? 'application/json' : '*/*']];
  if (contentType) headers.push(['Content-Type', contentType]);
  if (args.flags.compressed) headers.push(['Accept-Encoding', ENCODINGS]);
  return headers;
}

/** The headers that curl has flags for. An empty value removes one. */
function flagHeaders(args: HttpArguments): HeaderEdit[] {
  const { flags, problems } = args;
  const { user, userAgent, referer, cookie } = flags;
  checkUser(user, problems);
  if (cookie.some((text) => text !== '' && !text.includes('='))) {
    problems.add(
      "--cookie takes 'name=value', not a file; for a cookie jar, run curl itself: retryctl -- curl --fail ...",
    );
  }
  const values = [
    ['user', 'Authorization', user === undefined ? user : basicAuthorization(user)],
    ['userAgent', 'User-Agent', userAgent],
    ['referer', 'Referer', referer?.replace(/;auto$/, '')],
    ['cookie', 'Cookie', cookie.filter(Boolean).join(';') || undefined],
  ] as const;
  return values.flatMap(([flag, name, value]): HeaderEdit[] => {
    if (value === undefined) return [];
    return [(value !== '' && problems.guard(() => checkHeader(name, value), args.usesOf(flag).at(-1))) || [name, null]];
  });
}

function readMethod(args: HttpArguments, job: JobRequest | undefined, body: BodyTemplate | undefined): string {
  const { head, get, uploadFile, uri } = args.flags;
  const given = args.problems.parse(args.usesOf('request', 'httpMethod').at(-1), parseMethod);
  if (head && body) args.problems.add('--head sends no body; add --get to put the data in the query, or drop one');
  if (given) return given;
  if (head) return 'HEAD';
  if (uploadFile) return 'PUT';
  if (get) return 'GET';
  const jobs = args.problems.parse(known(args, job?.method, 'give one with -X'), parseMethod);
  return jobs ?? (body || job || uri ? 'POST' : 'GET');
}

/** Undefined unless the `-H` has a placeholder. */
function itemHeaderOf(text: string, templates: TemplateParser): ItemHeader | undefined {
  const [name, value] = text.startsWith('@') ? [undefined, text.slice(1)] : parseHeader(text);
  const template = name === undefined ? templates.path(value ?? '') : templates.text(value ?? '');
  return hasPlaceholder(template) ? { name, template } : undefined;
}

function readOwnHeaders(args: HttpArguments, templates: TemplateParser): RequestTemplate['ownHeaders'] {
  const { problems } = args;
  const parse = (text: string): Header[] => splitGcloudMap(text).map((pair) => checkHeader(...pair));
  const edits = args.usesOf('headers').flatMap((use) => problems.guard(() => parse(use.text), use) ?? []);
  const read = (use: Written): HeaderSource | ItemHeader =>
    itemHeaderOf(use.text, templates) ?? readHeaderFlag(args, use);
  return [{ edits }, ...args.usesOf('header').flatMap((use) => problems.guard(() => read(use), use) ?? [])];
}

async function checkBody(
  args: HttpArguments,
  body: BodyTemplate | undefined,
  length: string | undefined,
): Promise<void> {
  const repeater = args.usesOf('schedule', 'each')[0];
  if (repeater && body?.parts.some((part) => 'size' in part && part.size === null)) {
    args.problems.add(`${repeater.label} needs a body that can be sent again; name a file`);
  }
  if (length === undefined) return;
  if ((body && usesItem(body)) || length !== String(body ? (await bodyFor(body, SAMPLE_ITEM)).size : 0)) {
    args.problems.add('the Content-Length header does not match the body; leave it out');
  }
}

export async function readRequest(
  args: HttpArguments,
  declaration: Declaration | undefined,
  notifier: Notifier,
  templates: TemplateParser,
): Promise<{ request: RequestTemplate; sample: Address | undefined }> {
  const { flags, problems } = args;
  const job = declaration?.request;
  const { template: url, sample } = readUrlTemplate(args, job, templates);
  const ownHeaders = readOwnHeaders(args, templates);
  const own = headersNow(ownHeaders.filter((source): source is HeaderSource => !('template' in source)));
  const layered = layerHeaders(own);
  const body = await new BodyReader(args, notifier, templates).read(job, headerValue(layered, 'content-type'));
  const sent = flags.get ? undefined : body;
  await checkBody(args, sent, headerValue(layered, 'content-length'));
  if (flags.each && templates.found.length === 0 && problems.found.length === 0) {
    const inJson = flags.items ? 'write {.name} or {.} in JSON' : 'write "{}" in JSON';
    problems.add(`--each has no place for the item; put {} in the URL, ${inJson}, send it with -d @-, or give no URL`);
  }
  const jobHeaders = job ? readJobHeaders(args, job, sample?.url, own, notifier) : [];
  const request = {
    url,
    method: readMethod(args, job, sent),
    isHarmlessTwice: flags.idempotent,
    body,
    isBodyInQuery: flags.get,
    defaultHeaders: layerHeaders(defaultHeaders(args, sent?.type), jobHeaders),
    flagHeaders: flagHeaders(args),
    ownHeaders,
    schedulerJob: job && declaration.name,
  };
  return { request, sample };
}
