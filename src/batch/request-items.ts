// `http --each`.
import { BadValue } from '../common/problems.ts';
import type { Messages } from '../report/messages.ts';
import { type BearerToken, bearerToken } from '../runner/bearer-token.ts';
import { type HttpJob, settingsOf } from '../runner/http-job.ts';
import { keepHeapSmall } from '../system/v8-settings.ts';
import { held } from '../targets/http/destination.ts';
import { HttpTarget } from '../targets/http/http-target.ts';
import { requestFor, type RequestTemplate } from '../targets/http/request-template.ts';
import { asPath, folderOf } from '../targets/placeholders/contexts.ts';
import { outlineOf } from '../targets/placeholders/template.ts';
import { CURL } from '../transport/failure.ts';
import { IdleSockets } from '../transport/idle-sockets.ts';
import { allowLookupsAtOnce } from '../transport/lookup.ts';
import { remoteName } from '../transport/request-target.ts';
import { isIdempotent } from '../transport/request.ts';
import { itemNamer } from '../transport/secrets.ts';
import { Batch, type BatchResult, type BatchSettings } from './batch.ts';
import type { ItemKind } from './item-kind.ts';
import type { Item } from './item.ts';
import { SavedFiles } from './saved-files.ts';

/** A connection, an idle one, a file to save, a name look-up, and two more while a hook has its pipes. */
const FILES_PER_REQUEST = 6;

/** The texts that the item is put into, each with the name of its header or field. */
function placesOfItem({ url, body, ownHeaders }: RequestTemplate): string[] {
  const fields = (body?.parts ?? []).flatMap((part, index) => {
    if (!('template' in part) || part.context === 'file') return [];
    const name = part.encodedAs ?? (body?.kind === 'form' ? body.fields[index]?.name : undefined);
    return (name ? `${outlineOf(name)}=` : '') + outlineOf(part.template);
  });
  const headers = ownHeaders.flatMap((source) => ('template' in source ? `${source.name}: {}` : []));
  return [outlineOf(url.text), ...fields, ...headers];
}

function pathFor({ itemPaths }: HttpJob, item: Item, target: string): string {
  const path = itemPaths ? asPath(itemPaths, item) : remoteName(target);
  if (path === undefined) throw new BadValue("--remote-name needs a path that ends in a file's name");
  return path;
}

export async function runRequests(job: HttpJob, settings: BatchSettings, messages: Messages): Promise<BatchResult> {
  allowLookupsAtOnce(settings.jobs);
  const batch = await Batch.open(job, settings, messages);
  const { results } = batch;
  const httpSettings = settingsOf(job, batch.status);
  const hasRecords = settings.resultsPath !== undefined;
  const files = job.isDownload
    ? new SavedFiles(folderOf(job.itemPaths ?? []), job.ifExists, results, settings.ownPaths)
    : undefined;
  let token: BearerToken | undefined;
  let idleSockets: IdleSockets | undefined;

  const begin: ItemKind['begin'] = async (item, { jobs, supervision, notifier, makeSpool }) => {
    token ??= bearerToken(job.tokenCommand, supervision, CURL.timeout);
    const { url, target, startRun } = await requestFor(job.request, item);
    const file = files && pathFor(job, item, target);
    const output = files ? undefined : makeSpool();
    const destination = output ? held(output) : files?.destinationAt(file ?? '');
    if (!destination) return { file };
    idleSockets ??= new IdleSockets(jobs);
    const failedOutput = hasRecords ? makeSpool() : undefined;
    const makeRequest = startRun(token.headers, results && (() => results.keyOf(item)));
    const run = {
      destination,
      failedOutput,
      notifier,
      idleSockets,
      makeRequest,
      endsJsonInNewline: !files && !hasRecords,
    };
    return { target: token.guard(new HttpTarget(httpSettings, run)), origin: url.origin, output, failedOutput, file };
  };
  const nameOf = itemNamer(placesOfItem(job.request), /\{}/g);
  return batch
    .run({
      begin,
      nameOf,
      filesPerJob: FILES_PER_REQUEST,
      longestWait: job.maxRetryAfter,
      savesFiles: job.isDownload,
      mustFinish: !isIdempotent(job.request),
    })
    .finally(keepHeapSmall());
}
