// Builds the request from curl's flags, gcloud's flags and the job in a `--from` file.
import type { Notifier } from '../../common/notifier.ts';
import { splitGcloudMap } from '../../common/values.ts';
import type { Declaration, JobRequest } from '../../config/declaration.ts';
import { bodyFor, usesItem } from '../../targets/http/body-template.ts';
import type { RequestTemplate } from '../../targets/http/request-template.ts';
import { headersNow, type HeaderSource } from '../../transport/header-sources.ts';
import { checkHeader, type HeaderEdit, layerHeaders, parseMethod, USER_AGENT } from '../../transport/headers.ts';
import { ENCODINGS } from '../../transport/read-body.ts';
import { type Body, type Header, headerValue } from '../../transport/request.ts';
import { basicAuthorization } from '../../transport/secrets.ts';
import type { Address } from '../../transport/url.ts';
import { BodyReader, type HttpArguments } from './http-body.ts';
import { known, readJobHeaders } from './http-from-job.ts';
import { readUrlTemplate } from './http-url.ts';
import { checkUser, readHeaderFlags } from './read-headers.ts';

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

function readMethod(args: HttpArguments, job: JobRequest | undefined, body: Body | undefined): string {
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

function readOwnHeaders(args: HttpArguments): HeaderSource[] {
  const parse = (text: string): Header[] => splitGcloudMap(text).map((pair) => checkHeader(...pair));
  const edits = args.usesOf('headers').flatMap((use) => args.problems.guard(() => parse(use.text), use) ?? []);
  return [{ edits }, ...readHeaderFlags(args)];
}

function checkBody(args: HttpArguments, body: Body | undefined, isFixed: boolean, length: string | undefined): void {
  const repeater = args.usesOf('schedule', 'each')[0];
  if (body?.size === null && repeater) {
    args.problems.add(`${repeater.label} needs a body that can be sent again; name a file`);
  }
  if (length !== undefined && (!isFixed || length !== String(body ? body.size : 0))) {
    args.problems.add('the Content-Length header does not match the body; leave it out');
  }
}

export async function readRequest(
  args: HttpArguments,
  declaration: Declaration | undefined,
  notifier: Notifier,
): Promise<{ request: RequestTemplate; sample: Address | undefined }> {
  const { flags, problems } = args;
  const job = declaration?.request;
  const { template: url, sample } = readUrlTemplate(args, job);
  const ownHeaders = readOwnHeaders(args);
  const own = headersNow(ownHeaders);
  const layered = layerHeaders(own);
  const body = await new BodyReader(args, notifier).read(job, headerValue(layered, 'content-type'));
  const sent = flags.get ? undefined : body;
  const sampleBody = sent && bodyFor(sent, '');
  checkBody(args, sampleBody, !sent || !usesItem(sent), headerValue(layered, 'content-length'));
  if (flags.each && !url.hasItem && !(body && usesItem(body))) {
    problems.add('--each has no place for the item; put {} in the URL, send it with -d @-, or give no URL');
  }
  const request = {
    url,
    method: readMethod(args, job, sampleBody),
    isHarmlessTwice: flags.idempotent,
    body,
    isBodyInQuery: flags.get,
    defaultHeaders: layerHeaders(
      defaultHeaders(args, sent?.type),
      job ? readJobHeaders(args, job, sample?.url, own, notifier) : [],
    ),
    flagHeaders: flagHeaders(args),
    ownHeaders,
    schedulerJob: job && declaration.name,
  };
  return { request, sample };
}
