import {
  closeSync,
  existsSync,
  fchmodSync,
  fchownSync,
  fdatasync,
  fstatSync,
  ftruncateSync,
  linkSync,
  openSync,
} from 'node:fs';
import { readlinkSync, readSync, realpathSync, renameSync, rmSync, statSync, writeSync, writevSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { BadValue, quote } from '../common/problems.ts';
import { codeOf, succeeds, unlessRefused } from './errors.ts';
import { failureToWrite, writingTo } from './output.ts';
import { platform } from './platform.ts';
import { openPrivate, temporaryPath } from './temporary-file.ts';

/** HTTP/2 brings a body in frames of a few kilobytes, and a write for each would take most of the time. */
const BATCH_SIZE = 1 << 19;
const BATCH_CHUNKS = 512;

/** The path, and then each that its symbolic links lead to. The last may not exist yet. */
export function linksFrom(path: string): string[] {
  const folder = realpathSync(dirname(path));
  const link = unlessRefused(() => readlinkSync(path));
  return [join(folder, basename(path)), ...(link === undefined ? [] : linksFrom(resolve(folder, link)))];
}

/** What becomes of a file that is there already. With `skip`, it counts as the result. */
export type IfExists = 'replace' | 'refuse' | 'skip';

/** A bind mount gives the first, and another user's file in a sticky folder the others. */
const CANNOT_RENAME_OVER = new Set(['EBUSY', 'EPERM', 'EACCES']);

/** A file that takes its place in one step, or leaves no trace. One that cannot be renamed over is overwritten at the end. */
export class AtomicFile {
  size = 0;
  readonly #path: string;
  readonly #draftPath: string;
  #openFd: number | undefined;
  readonly #pending: Buffer[] = [];
  #written = 0;
  /** Where it can, the draft has no name until it is complete, so that not even SIGKILL leaves it behind. */
  #isNamed = false;

  /** The folder takes no new file, so the draft is a temporary one. */
  #isElsewhere = false;

  constructor(
    path: string,
    readonly ifExists: IfExists = 'replace',
  ) {
    this.#path = linksFrom(path).at(-1) ?? path;
    this.#draftPath = temporaryPath(dirname(this.#path));
  }

  #create(): number {
    const replaced = statSync(this.#path, { throwIfNoEntry: false });
    const mode = replaced ? replaced.mode & 0o777 : 0o666;
    const unnamed = platform().openUnnamed(dirname(this.#path), mode, true);
    const openDraft = (): number => openSync(this.#draftPath, 'wx+', mode);
    const fd = unnamed ?? (replaced ? unlessRefused(openDraft) : openDraft());
    this.#isElsewhere = fd === undefined;
    if (fd === undefined) return openPrivate(tmpdir());
    this.#isNamed = unnamed === undefined;
    if (replaced) {
      unlessRefused(() => fchownSync(fd, replaced.uid, replaced.gid));
      unlessRefused(() => fchmodSync(fd, mode));
    }
    return fd;
  }

  get #fd(): number {
    return (this.#openFd ??= this.#isNamed ? openSync(this.#draftPath, 'r+') : this.#create());
  }

  /** Throws if the file cannot be made. */
  check(): void {
    this.#openFd = this.#create();
    this.close();
  }

  #flush(): void {
    // A disk that is filling up takes a part, and says why only when it is asked to take the rest.
    for (let chunks = this.#pending.splice(0); this.#written < this.size;) {
      const written = writevSync(this.#fd, chunks, this.#written);
      this.#written += written;
      if (this.#written < this.size) chunks = [Buffer.concat(chunks).subarray(written)];
    }
  }

  append(chunk: Buffer): void {
    this.#pending.push(chunk);
    this.size += chunk.length;
    if (this.size - this.#written >= BATCH_SIZE || this.#pending.length >= BATCH_CHUNKS) {
      writingTo(this.#path, () => this.#flush());
    }
  }

  read(position: number): Buffer {
    writingTo(this.#path, () => this.#flush());
    const buffer = Buffer.allocUnsafe(BATCH_SIZE);
    return buffer.subarray(0, readSync(this.#fd, buffer, 0, buffer.length, position));
  }

  restart(): void {
    // ext4 flushes a file that has been truncated when it is closed, which a first attempt need not pay for.
    if (this.#written > 0) ftruncateSync(this.#fd);
    this.#pending.length = 0;
    this.#written = 0;
    this.size = 0;
  }

  #nameDraft(): void {
    const fd = this.#fd;
    this.#flush();
    if (!this.#isNamed && !platform().nameFile(fd, this.#draftPath)) throw new Error('its folder takes no new file');
    this.#isNamed = true;
  }

  #closeFd(): void {
    if (this.#openFd !== undefined) closeSync(this.#openFd);
    this.#openFd = undefined;
  }

  suspend(): void {
    if (this.#isElsewhere) return;
    if (this.size > 0) writingTo(this.#path, () => this.#nameDraft());
    this.#closeFd();
  }

  /** The file grows first, so that a full disk leaves it as it was. */
  #overwrite(): void {
    const fd = openSync(this.#path, 'r+');
    const copy = (start: number, end: number): void => {
      for (let at = start; at < end;) at += writeSync(fd, this.read(at), 0, undefined, at);
    };
    let { size } = fstatSync(fd);
    try {
      copy(size, this.size);
      const shared = Math.min(size, this.size);
      size = this.size;
      copy(0, shared);
    } finally {
      ftruncateSync(fd, size);
      closeSync(fd);
    }
  }

  #equalsFile(): boolean {
    const fd = openSync(this.#path, 'r');
    const theirs = Buffer.allocUnsafe(BATCH_SIZE);
    let isSame = fstatSync(fd).size === this.size;
    for (let at = 0; isSame && at < this.size; at += BATCH_SIZE) {
      isSame = this.read(at).equals(theirs.subarray(0, readSync(fd, theirs, 0, BATCH_SIZE, at)));
    }
    closeSync(fd);
    return isSame;
  }

  /** Returns false if it must be renamed after all, on a file system without links. */
  #placeIfFree(): boolean {
    if (succeeds(() => linkSync(this.#draftPath, this.#path))) return true;
    if (!existsSync(this.#path)) return false;
    if (statSync(this.#path).isFile() && (this.ifExists === 'skip' || this.#equalsFile())) return true;
    throw new BadValue(
      `not saved, as ${quote(basename(this.#path))} exists, with other content; --clobber replaces it`,
    );
  }

  #place(): void {
    this.#nameDraft();
    if (this.ifExists !== 'replace' && this.#placeIfFree()) return;
    try {
      renameSync(this.#draftPath, this.#path);
      this.#isNamed = false;
    } catch (error) {
      if (codeOf(error) === 'EISDIR') throw new BadValue(`not saved, as ${quote(this.#path)} has become a folder`);
      if (!CANNOT_RENAME_OVER.has(codeOf(error) ?? '')) throw error;
      this.#overwrite();
    }
  }

  /** Resolves once its content is on the disk. */
  sync(): Promise<void> {
    writingTo(this.#path, () => this.#flush());
    const fd = writingTo(this.#path, () => this.#fd);
    return new Promise((done, reject) =>
      fdatasync(fd, (error) => (error ? reject(failureToWrite(error, this.#path)) : done())),
    );
  }

  commit(): void | Promise<void> {
    writingTo(this.#path, () => {
      this.#openFd = this.#fd;
      if (this.#isElsewhere) this.#overwrite();
      else this.#place();
    });
  }

  close(): void {
    this.#closeFd();
    if (this.#isNamed) rmSync(this.#draftPath, { force: true });
  }
}
