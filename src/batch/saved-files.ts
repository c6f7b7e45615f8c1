import { existsSync, lstatSync, mkdirSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { BadValue, quote } from '../common/problems.ts';
import { AtomicFile, type IfExists } from '../system/atomic-file.ts';
import { hasRawBytes } from '../system/bytes.ts';
import { onUsersFile } from '../system/errors.ts';
import { comparablePath } from '../system/files.ts';
import type { Destination } from '../targets/http/destination.ts';
import { digestOf, DigestTable } from './results/digest-table.ts';
import type { ResultsFile } from './results/results-file.ts';

/** A record must not reach the disk before the file that it vouches for. */
class SyncedFile extends AtomicFile {
  override async commit(): Promise<void> {
    await this.sync();
    await super.commit();
  }
}

/** Gives out the files that `-o` and `-O` save, each to one item at most. */
export class SavedFiles {
  readonly #taken: DigestTable;

  /** `reserved` are the paths of retryctl's own files. */
  constructor(
    readonly folder: string,
    readonly ifExists: IfExists,
    readonly results: ResultsFile | undefined,
    reserved: readonly string[],
  ) {
    this.#taken = results?.savedPaths ?? new DigestTable();
    for (const path of reserved) this.#taken.set(digestOf(comparablePath(path)), 0, 1);
  }

  /** Makes the folders that a path needs, unless a link among them leads out. */
  #makeFoldersFor(path: string): void {
    mkdirSync(this.folder, { recursive: true });
    let nearest = dirname(path);
    while (!existsSync(nearest)) nearest = dirname(nearest);
    if (!join(realpathSync(nearest), '/').startsWith(join(realpathSync(this.folder), '/'))) {
      throw new BadValue(`the link ${quote(nearest)} would lead it out of the folder`);
    }
    mkdirSync(dirname(path), { recursive: true });
  }

  #open(path: string): Destination | undefined {
    this.#makeFoldersFor(path);
    const existing = lstatSync(path, { throwIfNoEntry: false });
    if (existing?.isFile() === false) throw new BadValue(`${quote(path)} is not a plain file`);
    if (existing && this.ifExists === 'skip') return undefined;
    // An earlier run may have saved it, and been killed before its record. It is fetched, and counts if it is the same.
    const mayBeOurs = existing && this.results && existing.mtimeMs >= this.results.createdAt;
    if (existing && this.ifExists === 'refuse' && !mayBeOurs) {
      throw new BadValue(`${quote(path)} exists; --skip-existing keeps it, and --clobber replaces it`);
    }
    const file = new (this.results ? SyncedFile : AtomicFile)(path, this.ifExists);
    file.check();
    return file;
  }

  /** Undefined if the file is there, and counts as the result. Throws BadValue. */
  destinationAt(path: string): Destination | undefined {
    if (hasRawBytes(path) || /(^|\/)\.?$/.test(path)) {
      throw new BadValue(`${quote(path)} is not a file's name in UTF-8`);
    }
    const digest = digestOf(comparablePath(path));
    if (this.#taken.get(digest)) {
      throw new BadValue(`${quote(path)} is already another item's; put more of the item in -o`);
    }
    const destination = onUsersFile('write', () => this.#open(path));
    this.#taken.set(digest, 0, 1);
    return destination;
  }
}
