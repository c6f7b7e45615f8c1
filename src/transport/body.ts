import { closeSync, fstatSync, readSync, type Stats, statSync } from 'node:fs';
import type { Notifier } from '../common/notifier.ts';
import { BadValue, quote } from '../common/problems.ts';
import { systemPath } from '../system/bytes.ts';
import { isPipe } from '../system/descriptors.ts';
import { onUsersFile, unlessRefused } from '../system/errors.ts';
import { LARGEST_FILE, openForReading, readChunks } from '../system/files.ts';
import { CHUNK_SIZE } from '../system/pipes.ts';
import { platform } from '../system/platform.ts';
import { Spool } from '../system/spool/spool.ts';
import { copySharedPipe } from '../system/start-helper.ts';
import type { Body } from './request.ts';

/** `read` gives some of the bytes from a position on. Each upload has a window of its own for it to read into. */
function repeatable(size: number, read: (position: number, window: Buffer) => Buffer): Body {
  return {
    size,
    *chunks() {
      const window = Buffer.allocUnsafe(Math.min(size, CHUNK_SIZE));
      for (let position = 0; position < size;) {
        const chunk = read(position, window);
        position += chunk.length;
        yield chunk;
      }
    },
  };
}

export function bodyOf(bytes: Buffer): Body {
  return repeatable(bytes.length, (position) => bytes.subarray(position, position + CHUNK_SIZE));
}

export function joinBodies(parts: readonly Body[], separator: string): Body {
  const pieces = parts.flatMap((part, index) => (index === 0 ? [part] : [bodyOf(Buffer.from(separator)), part]));
  const isRepeatable = pieces.every(({ size }) => size !== null);
  return {
    size: isRepeatable ? pieces.reduce((sum, { size }) => sum + (size ?? 0), 0) : null,
    async *chunks() {
      for (const piece of pieces) yield* piece.chunks();
    },
  };
}

/** Some of a file's bytes, if it is still as it was. Undefined if it has changed. */
function readUnchanged(fd: number, { size, mtimeMs }: Stats, position: number, window: Buffer): Buffer | undefined {
  const length = readSync(fd, window, 0, Math.min(CHUNK_SIZE, size - position), position);
  const now = fstatSync(fd);
  return length > 0 && now.size === size && now.mtimeMs === mtimeMs ? window.subarray(0, length) : undefined;
}

const changed = (path: string): string => `${path} changed while it was being sent; send a copy that stays as it is`;

/** Reads a large file where it is, which costs no space but means that it must not change. */
function inPlace(fd: number, path: string): Body {
  const stats = fstatSync(fd);
  return repeatable(stats.size, (position, window) => {
    const chunk = readUnchanged(fd, stats, position, window);
    if (chunk) return chunk;
    throw new Error(changed(path));
  });
}

/** The same for one item of many, which holds no descriptor while it waits, and fails alone. Throws BadValue. */
export function bodyFromItemsFile(path: string): Body {
  const stats = unlessRefused(() => statSync(systemPath(path)));
  if (!stats?.isFile()) throw new BadValue(`${quote(path)} is no file`);
  const read = (position: number, window: Buffer): Buffer | undefined => {
    const fd = openForReading(path);
    try {
      return readUnchanged(fd, stats, position, window);
    } finally {
      closeSync(fd);
    }
  };
  onUsersFile('read', () => closeSync(openForReading(path)));
  return repeatable(stats.size, (position, window) => {
    const chunk = unlessRefused(() => read(position, window));
    if (chunk) return chunk;
    throw new BadValue(changed(path));
  });
}

/** What is left in a stream, which can be sent only once. */
function restOf(fd: number): Body {
  return {
    size: null,
    async *chunks() {
      if (!isPipe(fd)) return yield* readChunks(fd);
      const reader = platform().readPipe(copySharedPipe(fd, platform().makePipe()));
      for (let chunk = await reader.read(); chunk; chunk = await reader.read()) yield chunk;
    },
  };
}

/** A file's bytes, unchanged. `-` is stdin. */
export function bodyFromFile(path: string, maxBuffer: number, notifier: Notifier): Body {
  return onUsersFile('read', () => {
    const fd = openForReading(path);
    const stats = fstatSync(fd);
    const isFile = stats.isFile() && path !== '-';
    if (isFile && stats.size > CHUNK_SIZE) return inPlace(fd, path);
    const spool = new Spool(isFile ? Infinity : maxBuffer);
    const held = (): Body => repeatable(spool.size, (position, window) => spool.read(position, window));
    for (const chunk of readChunks(fd)) {
      if (spool.append(chunk)) continue;
      notifier.note(`the request body cannot be held, as ${spool.refusal}; it flows on, and is sent only once`);
      return joinBodies([held(), bodyOf(chunk), restOf(fd)], '');
    }
    return held();
  });
}

async function startOf(body: Body): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of body.chunks()) {
    chunks.push(Buffer.from(chunk));
    size += chunk.length;
    if (size >= LARGEST_FILE) break;
  }
  return Buffer.concat(chunks);
}

/** A body's bytes, or undefined if it is too large to have in memory. */
export async function bytesOf(body: Body): Promise<Buffer | undefined> {
  return body.size === null || body.size > LARGEST_FILE ? undefined : startOf(body);
}

/** As much of a body as is searched for secrets. Undefined if it cannot be read again. */
export async function textToSearch(body: Body | undefined): Promise<string | undefined> {
  return body?.size ? (await startOf(body)).toString() : undefined;
}
