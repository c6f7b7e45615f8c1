import {
  closeSync,
  existsSync,
  fchmodSync,
  fchownSync,
  ftruncateSync,
  openSync,
  readlinkSync,
  readSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writevSync,
} from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { unlessRefused } from './errors.ts';
import { linux } from './linux.ts';
import { WriteFailure } from './output.ts';
import { openUnnamed, temporaryPath } from './temporary-file.ts';

/** HTTP/2 brings a body in frames of a few kilobytes, and a write for each would take most of the time. */
const BATCH_SIZE = 1 << 19;
const BATCH_CHUNKS = 512;

/** The path, and then each that its symbolic links lead to. The last may not exist yet. */
export function linksFrom(path: string): string[] {
  const folder = realpathSync(dirname(path));
  const link = unlessRefused(() => readlinkSync(path));
  return [join(folder, basename(path)), ...(link === undefined ? [] : linksFrom(resolve(folder, link)))];
}

/** A file that replaces another in one step, or leaves no trace. */
export class AtomicFile {
  size = 0;
  readonly #path: string;
  readonly #draftPath: string;
  #openFd: number | undefined;
  readonly #pending: Buffer[] = [];
  #written = 0;
  /** Where it can, the draft has no name until it is complete, so that not even SIGKILL leaves it behind. */
  #isNamed = false;

  constructor(path: string) {
    this.#path = linksFrom(path).at(-1) ?? path;
    this.#draftPath = temporaryPath(dirname(this.#path));
  }

  #create(): number {
    const replaced = statSync(this.#path, { throwIfNoEntry: false });
    const mode = replaced ? replaced.mode & 0o777 : 0o666;
    // It gets its name through /proc.
    const unnamed = linux() && existsSync('/proc/self') ? openUnnamed(dirname(this.#path), mode) : undefined;
    const fd = unnamed ?? openSync(this.#draftPath, 'wx+', mode);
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

  #writing(step: () => void): void {
    try {
      step();
    } catch (error) {
      throw new WriteFailure(this.#path, error);
    }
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
      this.#writing(() => this.#flush());
    }
  }

  read(position: number): Buffer {
    this.#writing(() => this.#flush());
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
    if (!this.#isNamed && !linux()?.link(fd, this.#draftPath)) throw new Error('its folder takes no new file');
    this.#isNamed = true;
  }

  #closeFd(): void {
    if (this.#openFd !== undefined) closeSync(this.#openFd);
    this.#openFd = undefined;
  }

  suspend(): void {
    if (this.size > 0) this.#writing(() => this.#nameDraft());
    this.#closeFd();
  }

  commit(): Promise<void> {
    this.#writing(() => {
      this.#nameDraft();
      renameSync(this.#draftPath, this.#path);
      this.#isNamed = false;
    });
    return Promise.resolve();
  }

  close(): void {
    this.#closeFd();
    if (this.#isNamed) rmSync(this.#draftPath, { force: true });
  }
}
