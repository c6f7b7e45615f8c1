// Builds the request from curl's flags, gcloud's flags and the job in a `--from` file.
import { BadValue } from '../../common/problems.ts';
import { splitGcloudMap } from '../../common/values.ts';
import type { JobRequest } from '../../config/declaration.ts';
import { percentEncode, toBytes } from '../../system/bytes.ts';
import { bytesOf } from '../../transport/body.ts';
import { checkHeader, type HeaderEdit, layerHeaders, parseMethod } from '../../transport/headers.ts';
import { ENCODINGS } from '../../transport/read-body.ts';
import { withQuery } from '../../transport/request-target.ts';
import { type Body, type Header, headerValue, isIdempotent, type Request } from '../../transport/request.ts';
import { authorizationIn } from '../../transport/secrets.ts';
import type { Address } from '../../transport/url.ts';
import { checkJson, type HttpArguments, NO_ITEM, readRequestBody } from './http-body.ts';
import { known, readJobHeaders, schedulerHeaders } from './http-from-job.ts';
import { readAddresses } from './http-url.ts';
import { authorizationFor, checkUser, readHeaderFlags } from './read-headers.ts';
import type { RunningOptions } from './read-job.ts';
import { USER_AGENT } from './read-transport.ts';

export interface RequestMaker extends Address {
  /** Called for each run of attempts. What it returns is called for each attempt. */
  readonly startRun: () => () => Request;
}

export interface Requests {
  /** What is known before any item is read. */
  readonly sample: Address | undefined;
  /** Throws BadValue. The item counts only under `--each`. */
  readonly of: (item: string) => Promise<RequestMaker>;
}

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
    ['user', 'Authorization', authorizationFor(user, undefined)],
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

/** `-G` moves the data to the query. */
async function queryFrom(body: Body): Promise<string> {
  const bytes = await bytesOf(body);
  if (!bytes) throw new BadValue('the data is too large for a query; drop --get');
  return percentEncode(bytes, /[#\x80-\xff]/g);
}

/** Returns a function that gives the user's own headers as they are at that moment. */
async function readOwnHeaders(args: HttpArguments): Promise<() => HeaderEdit[]> {
  const parse = (text: string): Header[] => splitGcloudMap(text).map((pair) => checkHeader(...pair));
  const gcloudHeaders = args.usesOf('headers').flatMap((use) => args.problems.guard(() => parse(use.text), use) ?? []);
  const curlHeaders = await readHeaderFlags(args);
  return () => [...gcloudHeaders, ...curlHeaders()];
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

export async function readRequests(args: HttpArguments, running: RunningOptions): Promise<Requests> {
  const { flags, problems } = args;
  const declaration = running.file?.declaration;
  const job = declaration?.request;
  const addresses = readAddresses(args, job);
  const ownHeaders = await readOwnHeaders(args);
  const own = ownHeaders();
  const layered = layerHeaders(own);
  const given = await readRequestBody(args, running, headerValue(layered, 'content-type'));
  const sent = flags.get ? undefined : given;
  const sampleBody = sent?.make(NO_ITEM);
  checkBody(args, sampleBody, !sent?.dependsOnItem, headerValue(layered, 'content-length'));
  if (flags.each && !addresses.dependsOnItem && !given?.dependsOnItem) {
    problems.add('--each has no place for the item; put {} in the URL, send it with -d @-, or give no URL');
  }

  const method = readMethod(args, job, sampleBody);
  const defaults = defaultHeaders(args, sent?.type);
  const jobHeaders = job ? readJobHeaders(args, job, addresses.sample?.url, own, running.status) : [];
  const fromFlags = flagHeaders(args);
  const formType: Header[] = sent?.type && args.has('form') ? [['Content-Type', sent.type]] : [];
  const isHarmlessTwice = flags.idempotent;
  const crypto = job || isIdempotent({ method }) ? undefined : await import('node:crypto');

  const of = async (item: string): Promise<RequestMaker> => {
    const { url, target: withoutData } = addresses.of(item);
    const data = given?.make(toBytes(item));
    if (data && given?.mustBeJson) await checkJson(data);
    const target = data && flags.get ? withQuery(withoutData, await queryFrom(data)) : withoutData;
    const body = sent && data;
    const authorization = authorizationIn(url);
    const fromUrl: Header[] = authorization ? [['Authorization', authorization]] : [];
    const startRun: RequestMaker['startRun'] = () => {
      const key: Header[] = crypto ? [['Idempotency-Key', crypto.randomUUID()]] : [];
      const scheduler = job ? schedulerHeaders(declaration.name, new Date()) : [];
      const fixed = layerHeaders(key, defaults, jobHeaders, scheduler, fromUrl, fromFlags);
      return () => ({
        url,
        target,
        method,
        body,
        isHarmlessTwice,
        headers: layerHeaders(fixed, ownHeaders(), formType),
      });
    };
    return { url, target, startRun };
  };
  return { sample: addresses.sample, of };
}
