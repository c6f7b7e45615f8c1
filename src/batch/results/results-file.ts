import {
  closeSync,
  fdatasync,
  fdatasyncSync,
  fstatSync,
  fsyncSync,
  ftruncateSync,
  futimesSync,
  openSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { BadValue, quote, UsageError } from '../../common/problems.ts';
import { onUsersFile, unlessRefused } from '../../system/errors.ts';
import { comparablePath } from '../../system/files.ts';
import { failureToWrite, writeAllSync, writingTo } from '../../system/output.ts';
import { platform } from '../../system/platform.ts';
import type { ItemResult } from '../item-result.ts';
import type { Item } from '../item.ts';
import { type Digest, digestOf, DigestTable } from './digest-table.ts';
import { identityIn, identityOf, parseExactly, readRecords, type StoredRecord } from './read-records.ts';
import { recordOf } from './write-record.ts';

const DESTINATION = 'the --results file';
/** With the time that the disk takes, a record is safe from a power cut within a second. */
const SYNC_DELAY_MS = 500;
/** A table's value has one of these in its low bits. Above them, that of a text's first item counts the text's items. */
const [OK, CARRIED_OUT, STATE_BITS] = [1, 2, 2];
const stateIn = (value: number): number => value & (OK | CARRIED_OUT);

/** The part of a record's `job` that comes from the job itself. */
export const nameOfJob = (identity: readonly string[]): string =>
  digestOf(JSON.stringify(identity)).toString('hex', 0, 12);

/**
 * The `--results` file. A record's `job` is NAME-INODE-TIME. The last two are those of the file while it was empty, and
 * make the keys of this file its own. Until there is a record, the file's time of change is all that holds that time.
 */
export class ResultsFile {
  /** The paths that items have been saved under. */
  readonly savedPaths = new DigestTable();
  /** When the file was new, in milliseconds since the epoch. */
  createdAt: number;
  #inode: string;
  readonly #fd: number;
  readonly #items = new DigestTable();
  readonly #taken = new WeakMap<Item, { readonly digest: Digest; readonly repeat: number }>();
  #size = 0;
  #syncTimer: NodeJS.Timeout | undefined;
  #syncFailure: unknown;

  /** Throws UsageError, and then has changed nothing. */
  constructor(
    readonly path: string,
    readonly jobName: string,
  ) {
    try {
      this.#fd = onUsersFile('write', () => openSync(path, 'a+', 0o600));
      if (!platform().tryLock(this.#fd)) {
        throw new BadValue('another run is using it; wait for that one, or name another file');
      }
      const { ino, mtimeMs } = fstatSync(this.#fd);
      [this.#inode, this.createdAt] = [ino.toString(36), Math.floor(mtimeMs)];
      this.#load();
    } catch (error) {
      throw error instanceof BadValue ? new UsageError([`--results ${quote(path)}: ${error.message}`]) : error;
    }
  }

  #adoptOriginOf(job: string): void {
    const [, inode, time] = /^\w+-(\w+)-(\w+)$/.exec(job) ?? [];
    if (inode && time) [this.#inode, this.createdAt] = [inode, parseInt(time, 36)];
  }

  #note(record: StoredRecord): void {
    if (!record.ok && !record.carriedOut) return;
    if (!record.job.startsWith(`${this.jobName}-`)) {
      const wayOut = 'name another file, or to change a job as it goes, give it the same --label from the start';
      throw new BadValue(`it holds the results of another command, request or label; ${wayOut}`);
    }
    const digest = digestOf(identityIn(record));
    if (this.#items.get(digest, record.repeat) !== OK) {
      this.#items.set(digest, record.repeat ?? 0, record.ok ? OK : CARRIED_OUT);
    }
    if (record.file !== undefined) this.savedPaths.set(digestOf(comparablePath(record.file)), 0, 1);
  }

  #load(): void {
    let job: string | undefined;
    const { size, unended } = readRecords(this.#fd, (record) => {
      job = record.job;
      this.#note(record);
    });
    const torn = typeof unended === 'object' ? unended.start : undefined;
    this.#adoptOriginOf(job ?? /^\{"job":"([^"]*)"/.exec(torn ?? '')?.[1] ?? '');
    writingTo(DESTINATION, () => {
      if (unended === 'record') writeAllSync(this.#fd, '\n', DESTINATION);
      this.#size = torn === undefined ? fstatSync(this.#fd).size : size;
      if (torn !== undefined) this.#dropTornLine();
      if (this.#size === 0) fsyncSync(this.#fd);
    });
    if (this.#size > 0) return;
    unlessRefused(() => {
      const folder = openSync(dirname(this.path), 'r');
      fsyncSync(folder);
      closeSync(folder);
    });
  }

  #dropTornLine(): void {
    ftruncateSync(this.#fd, this.#size);
    const seconds = (this.createdAt + 0.5) / 1000;
    if (this.#size === 0) futimesSync(this.#fd, seconds, seconds);
  }

  get #job(): string {
    return `${this.jobName}-${this.#inode}-${this.createdAt.toString(36)}`;
  }

  /** Must be called for every item, in the input's order. Returns what an earlier run has made of it. */
  take(item: Item): 'ok' | 'carried-out' | undefined {
    const digest = digestOf(item.json === undefined ? item.text : identityOf(parseExactly(item.json)));
    const first = this.#items.get(digest);
    const repeat = first >>> STATE_BITS;
    this.#items.set(digest, 0, first + (1 << STATE_BITS));
    const state = stateIn(repeat === 0 ? first : this.#items.get(digest, repeat));
    if (state !== 0) return state === OK ? 'ok' : 'carried-out';
    this.#taken.set(item, { digest, repeat });
    return undefined;
  }

  /** The same in every run with this file, in the form of a random UUID. */
  keyOf(item: Item): string {
    const { digest, repeat } = this.#taken.get(item) ?? {};
    const hex = digestOf(`${this.#job} ${digest?.toString('hex')} ${repeat}`).toString('hex');
    return hex.replace(/^(.{8})(.{4})(.{3})(.{3})(.{12}).*/, '$1-$2-4$3-8$4-$5');
  }

  add(result: ItemResult): void {
    let added = 0;
    try {
      for (const piece of recordOf(result, this.#job, this.#taken.get(result.item)?.repeat)) {
        writeAllSync(this.#fd, piece, DESTINATION);
        added += piece.length;
      }
    } catch (error) {
      unlessRefused(() => this.#dropTornLine());
      throw error;
    }
    this.#size += added;
    this.#syncTimer ??= setTimeout(() => {
      this.#syncTimer = undefined;
      fdatasync(this.#fd, (error) => (this.#syncFailure ??= error));
    }, SYNC_DELAY_MS);
  }

  /** Returns once all of it is on the disk. */
  finish(): void {
    clearTimeout(this.#syncTimer);
    if (this.#syncFailure) throw failureToWrite(this.#syncFailure, DESTINATION);
    writingTo(DESTINATION, () => fdatasyncSync(this.#fd));
  }
}
