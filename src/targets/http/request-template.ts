import { randomUUID } from 'node:crypto';
import { BadValue } from '../../common/problems.ts';
import { percentEncode } from '../../system/bytes.ts';
import { bytesOf } from '../../transport/body.ts';
import { headersNow, type HeaderSource, readHeaderFile } from '../../transport/header-sources.ts';
import { checkHeader, type HeaderEdit, layerHeaders } from '../../transport/headers.ts';
import { withQuery } from '../../transport/request-target.ts';
import { type Body, type Header, isIdempotent, type Request } from '../../transport/request.ts';
import { authorizationIn } from '../../transport/secrets.ts';
import type { Address } from '../../transport/url.ts';
import { asHeaderValue, asPath } from '../placeholders/contexts.ts';
import type { ItemData, Template } from '../placeholders/template.ts';
import { bodyFor, type BodyTemplate, checkJson, usesItem } from './body-template.ts';
import { addressFor, type UrlTemplate } from './url-template.ts';

/** A `-H` that each item gives anew. Without a name, the template is that of a file of headers. */
export interface ItemHeader {
  readonly name: string | undefined;
  readonly template: Template;
}

/** A request, but for what each item, run or attempt adds to it. */
export interface RequestTemplate {
  readonly url: UrlTemplate;
  readonly method: string;
  readonly isHarmlessTwice: boolean;
  readonly body: BodyTemplate | undefined;
  /** `-G` moves the body to the query. */
  readonly isBodyInQuery: boolean;
  /** Each of these three wins over the one before. A user and password in the URL come after the first. */
  readonly defaultHeaders: readonly HeaderEdit[];
  readonly flagHeaders: readonly HeaderEdit[];
  readonly ownHeaders: readonly (HeaderSource | ItemHeader)[];
  /** The name of the Cloud Scheduler job whose request it is. */
  readonly schedulerJob: string | undefined;
}

export interface RequestMaker extends Address {
  /** Called for each run of attempts. What it returns is called for each attempt. */
  readonly startRun: (token: readonly HeaderSource[], idempotencyKey?: () => string) => () => Request;
}

/** What Cloud Scheduler adds to each attempt of the run that is due at `time`. */
function schedulerHeaders(jobName: string, time: Date): Header[] {
  return [
    ['User-Agent', 'Google-Cloud-Scheduler'],
    ['X-CloudScheduler', 'true'],
    ['X-CloudScheduler-JobName', percentEncode(Buffer.from(jobName), /[^ -~]/g)],
    ['X-CloudScheduler-ScheduleTime', time.toISOString().replace(/\.\d+/, '')],
  ];
}

async function queryFrom(body: Body): Promise<string> {
  const bytes = await bytesOf(body);
  if (!bytes) throw new BadValue('the data is too large for a query; drop --get');
  return percentEncode(bytes, /[#\x80-\xff]/g);
}

function headersFor(source: HeaderSource | ItemHeader, item: ItemData): HeaderSource {
  if (!('template' in source)) return source;
  const { name, template } = source;
  return {
    edits:
      name === undefined ? readHeaderFile(asPath(template, item)) : [checkHeader(name, asHeaderValue(template, item))],
  };
}

/** Throws BadValue. The item counts only under `--each`. */
export async function requestFor(template: RequestTemplate, item: ItemData = { text: '' }): Promise<RequestMaker> {
  const { method, isHarmlessTwice, isBodyInQuery, schedulerJob } = template;
  const { url, target: withoutData } = addressFor(template.url, item);
  const data = template.body && (await bodyFor(template.body, item));
  if (data && template.body?.kind === 'json' && usesItem(template.body)) await checkJson(data);
  const target = data && isBodyInQuery ? withQuery(withoutData, await queryFrom(data)) : withoutData;
  const body = isBodyInQuery ? undefined : data;
  const ownHeaders = template.ownHeaders.map((source) => headersFor(source, item));
  const authorization = authorizationIn(url);
  const fromUrl: Header[] = authorization ? [['Authorization', authorization]] : [];
  // It has the user's own type in it, and the boundary.
  const formType: Header[] = template.body?.kind === 'form' ? [['Content-Type', template.body.type ?? '']] : [];
  const startRun: RequestMaker['startRun'] = (token, makeKey = () => randomUUID()) => {
    const hasKey = schedulerJob === undefined && !isIdempotent({ method });
    const key: Header[] = hasKey ? [['Idempotency-Key', makeKey()]] : [];
    const scheduler = schedulerJob === undefined ? [] : schedulerHeaders(schedulerJob, new Date());
    const fixed = layerHeaders(key, template.defaultHeaders, scheduler, fromUrl, template.flagHeaders);
    const headers = (): Header[] => layerHeaders(fixed, headersNow(ownHeaders), headersNow(token), formType);
    return () => ({ url, target, method, body, isHarmlessTwice, headers: headers() });
  };
  return { url, target, startRun };
}
