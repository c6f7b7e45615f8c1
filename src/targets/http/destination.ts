import { accessSync, constants, fstatSync, promises, statSync } from 'node:fs';
import { BadValue } from '../../common/problems.ts';
import { AtomicFile, type IfExists, linksFrom } from '../../system/atomic-file.ts';
import { isOpenStream, isSameFile } from '../../system/descriptors.ts';
import { onUsersFile } from '../../system/errors.ts';
import { STDERR, STDOUT } from '../../system/output.ts';
import { Spool } from '../../system/spool/spool.ts';
import { TooLarge } from '../../transport/failure.ts';

/** Where a body collects. Nothing of it shows until `commit`. */
export interface Destination {
  readonly size: number;
  append(chunk: Buffer): void;
  /** Some of the bytes from `position` on. They are valid until the next read. */
  read(position: number): Buffer;
  restart(): void;
  /** Holds as little as it can until it is used again. It keeps only what a download can go on from. */
  suspend(): void;
  commit(): void | Promise<void>;
  close(): void;
}

/** Without `writeOut`, the body stays in the spool. */
export function held(spool: Spool, writeOut?: (spool: Spool) => Promise<void>): Destination {
  return {
    get size() {
      return spool.size;
    },
    append(chunk) {
      if (spool.append(chunk)) return;
      throw new TooLarge(`the body cannot be held, as ${spool.refusal}; -o FILE and -O take any size`);
    },
    read: (position) => spool.read(position),
    restart: () => spool.clear(),
    suspend: () => spool.clear(),
    commit: () => writeOut?.(spool),
    close: () => spool.clear(),
  };
}

/** Opened only when there is something to write, since opening a FIFO waits for its reader. */
async function writeToDevice(path: string, spool: Spool): Promise<void> {
  const device = await promises.open(path, 'a');
  await spool.moveTo(device.fd, path).finally(() => device.close());
}

/** A descriptor of ours with the most that is held for it, something to open and append to, or a file to replace. */
export type Place =
  | { readonly kind: 'stream'; readonly fd: number; readonly limit: number }
  | { readonly kind: 'device' | 'file'; readonly path: string };

/** Checks what `-o` names. Throws BadValue. */
export function placeAt(path: string): Place {
  if (path === '-') return { kind: 'stream', fd: STDOUT, limit: Infinity };
  return onUsersFile('write', () => {
    const existing = statSync(path, { throwIfNoEntry: false });
    if (existing?.isDirectory() || /(^|\/)$/.test(path)) throw new BadValue('not a file name; name a file to write');
    const isStream = linksFrom(path).some(isOpenStream);
    // Writing to the descriptor itself keeps its offset, and works for a socket too.
    const fd = [STDOUT, STDERR].find((each) => existing && isSameFile(existing, fstatSync(each)));
    if (isStream && fd) return { kind: 'stream', fd, limit: Infinity };
    if (existing) accessSync(path, constants.W_OK);
    if (existing && (!existing.isFile() || isStream)) return { kind: 'device', path };
    new AtomicFile(path).check();
    return { kind: 'file', path };
  });
}

export function destinationAt(place: Place, ifExists?: IfExists): Destination {
  if (place.kind === 'stream') return held(new Spool(place.limit), (spool) => spool.moveTo(place.fd));
  if (place.kind === 'file') return new AtomicFile(place.path, ifExists);
  return held(new Spool(Infinity), (spool) => writeToDevice(place.path, spool));
}
