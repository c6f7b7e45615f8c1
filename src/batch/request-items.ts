// `http --each`.
import { lstatSync } from 'node:fs';
import { BadValue, quote } from '../common/problems.ts';
import type { Messages } from '../report/messages.ts';
import { type HttpJob, settingsOf } from '../runner/http-job.ts';
import type { IfExists } from '../system/atomic-file.ts';
import { onUsersFile } from '../system/errors.ts';
import { comparablePath } from '../system/files.ts';
import { keepHeapSmall } from '../system/v8-settings.ts';
import { type Destination, destinationAt, held, placeAt } from '../targets/http/destination.ts';
import { HttpTarget } from '../targets/http/http-target.ts';
import { requestFor, type RequestTemplate } from '../targets/http/request-template.ts';
import { IdleSockets } from '../transport/idle-sockets.ts';
import { allowLookupsAtOnce } from '../transport/lookup.ts';
import { remoteName } from '../transport/request-target.ts';
import { itemNamer } from '../transport/secrets.ts';
import { Batch, type BatchResult, type BatchSettings } from './batch.ts';

/** A connection, an idle one, a file to save, a name look-up, and two more while a hook has its pipes. */
const FILES_PER_REQUEST = 6;

/** Gives out the files that `-O` saves, each to one item at most. */
class RemoteNames {
  readonly #taken = new Set<string>();

  /** `reserved` are the paths of retryctl's own files. */
  constructor(
    reserved: readonly string[],
    readonly ifExists: IfExists,
  ) {
    for (const path of reserved) this.#taken.add(comparablePath(path));
  }

  /** Undefined if the file is there, and counts as the result. */
  destinationFor(target: string): Destination | undefined {
    const path = remoteName(target);
    if (path === undefined) throw new BadValue("not sent, as --remote-name needs a path that ends in a file's name");
    const refuse = (why: string): BadValue => new BadValue(`not sent, as ${quote(path)} ${why}; fetch it with -o`);
    if (this.#taken.has(comparablePath(path))) throw refuse('is already used in this run');
    // A link may lead out of the folder.
    const existing = onUsersFile('write', () => lstatSync(path, { throwIfNoEntry: false }));
    if (existing && !existing.isFile()) throw refuse('is not a plain file');
    if (existing && this.ifExists === 'refuse') {
      throw new BadValue(`not sent, as ${quote(path)} exists; --skip-existing keeps it, and --clobber replaces it`);
    }
    const isSkipped = existing && this.ifExists === 'skip';
    const destination = isSkipped ? undefined : destinationAt(placeAt(path), this.ifExists);
    this.#taken.add(comparablePath(path));
    return destination;
  }
}

/** The URL, and each field of the body that the item fills, as `name={}`. */
function placesOfItem({ url, body }: RequestTemplate): string[] {
  const fields = (body?.parts ?? []).flatMap((part, index) =>
    'isItem' in part ? `${part.encodedAs ?? (body?.kind === 'form' ? body.fields[index]?.name : '')}={}` : [],
  );
  return [url.text, ...fields];
}

export function runRequests(job: HttpJob, settings: BatchSettings, messages: Messages): Promise<BatchResult> {
  allowLookupsAtOnce(settings.jobs);
  const batch = new Batch(job, settings, messages);
  const httpSettings = settingsOf(job, batch.status);
  const names = job.isDownload ? new RemoteNames(settings.ownPaths, job.ifExists) : undefined;
  let idleSockets: IdleSockets | undefined;
  return batch
    .run({
      async begin(item, { jobs, notifier, makeSpool }) {
        const { url, target, startRun } = await requestFor(job.request, item);
        const output = names ? undefined : makeSpool();
        const destination = output ? held(output) : names?.destinationFor(target);
        if (!destination) return undefined;
        idleSockets ??= new IdleSockets(jobs);
        const run = { destination, notifier, idleSockets, makeRequest: startRun(), endsJsonInNewline: !names };
        return { target: new HttpTarget(httpSettings, run), origin: url.origin, output };
      },
      nameOf: itemNamer(placesOfItem(job.request), /\{}/g),
      filesPerJob: FILES_PER_REQUEST,
      savesFiles: job.isDownload,
    })
    .finally(keepHeapSmall());
}
