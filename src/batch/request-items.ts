// `http --each`.
import { lstatSync } from 'node:fs';
import type { HttpArguments } from '../cli/options/http-body.ts';
import { type Output, readIfExists, remoteName } from '../cli/options/http-output.ts';
import type { Requests } from '../cli/options/http-request.ts';
import type { RunningOptions } from '../cli/options/read-job.ts';
import { BadValue, quote } from '../common/problems.ts';
import type { IfExists } from '../system/atomic-file.ts';
import { onUsersFile } from '../system/errors.ts';
import { comparablePath } from '../system/files.ts';
import { keepHeapSmall } from '../system/v8-settings.ts';
import { type Destination, destinationFor, held } from '../targets/http/destination.ts';
import { type HttpOptions, HttpTarget } from '../targets/http/http-target.ts';
import { IdleSockets } from '../transport/idle-sockets.ts';
import { allowLookupsAtOnce } from '../transport/lookup.ts';
import { itemNamer } from '../transport/secrets.ts';
import type { ItemKind } from './item-kind.ts';
import { runItems } from './run-items.ts';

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
    const destination = isSkipped ? undefined : destinationFor(path, Infinity, this.ifExists)();
    this.#taken.add(comparablePath(path));
    return destination;
  }
}

export function runEachRequest(
  args: HttpArguments,
  running: RunningOptions,
  requests: Requests,
  options: Omit<HttpOptions, keyof Output | 'makeRequest'>,
): Promise<number> {
  const { flags } = args;
  allowLookupsAtOnce(flags.jobs);
  const ownFiles = [flags.failedItems, flags.events].flatMap((flag) => flag?.text ?? []);
  const ifExists = readIfExists(args);
  const names = flags.remoteName ? new RemoteNames(ownFiles, ifExists) : undefined;
  const output = {
    isDownload: flags.remoteName,
    includesHeads: flags.include || flags.head,
    endsJsonInNewline: !flags.remoteName,
  };
  // The item stands for stdin too, as in `password@-` and `password=<-`.
  const fields = args.usesOf('dataUrlencode', 'form').map(({ text }) => text.replace(/=?[@<]-$/, '={}'));
  const templates = [...args.operands, ...args.usesOf('url', 'uri').map(({ text }) => text), ...fields];
  let idleSockets: IdleSockets | undefined;
  const kind: ItemKind = {
    async begin(item, { jobs, notifier, makeSpool, toStdout }) {
      const { url, target, startRun } = await requests.of(item);
      const destination = names ? names.destinationFor(target) : held(makeSpool(), toStdout);
      if (!destination) return undefined;
      idleSockets ??= new IdleSockets(jobs);
      const own = { destination, notifier, idleSockets, makeRequest: startRun() };
      return { target: new HttpTarget({ ...options, ...output, ...own }), origin: url.origin };
    },
    nameOf: itemNamer(templates, /\{}/g),
    filesPerJob: FILES_PER_REQUEST,
    savesFiles: flags.remoteName,
  };
  return runItems(args, running, kind).finally(keepHeapSmall());
}
