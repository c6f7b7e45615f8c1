import { closeSync, constants, fstatSync, statSync, openSync, readSync } from 'node:fs';
import { resolve } from 'node:path';
import { BadValue } from '../common/problems.ts';
import { formatSize } from '../common/sizes.ts';
import { systemPath } from './bytes.ts';
import { codeOf, onUsersFile, unlessRefused } from './errors.ts';
import { pauseFor, STDERR, STDIN, STDOUT } from './output.ts';

const STREAM_CHUNK = 1 << 16;

/** Opens a file that the user named, where `-` is stdin. */
export function openForReading(path: string): number {
  return path === '-' ? STDIN : openSync(systemPath(path), 'r');
}

/** A socket cannot be opened by these names. */
export const STANDARD_STREAMS = new Map([
  ['/dev/stdout', STDOUT],
  ['/dev/stderr', STDERR],
]);

export const openLog = (path: string, mode?: number): number => STANDARD_STREAMS.get(path) ?? openSync(path, 'a', mode);

/** Reads to the end, waiting as long as it takes. A chunk is valid until the next one is asked for. */
export function* readChunks(fd: number, chunkSize = STREAM_CHUNK): Generator<Buffer> {
  const buffer = Buffer.allocUnsafe(chunkSize);
  for (;;) {
    try {
      const length = readSync(fd, buffer);
      if (length === 0) return;
      yield buffer.subarray(0, length);
    } catch (error) {
      if (codeOf(error) !== 'EAGAIN') throw error;
      pauseFor(1);
    }
  }
}

function readStart(fd: number, limit: number): Buffer {
  const chunks: Buffer[] = [];
  let size = 0;
  for (const chunk of readChunks(fd, Math.min(fstatSync(fd).size || STREAM_CHUNK, limit + 1))) {
    chunks.push(Buffer.from(chunk));
    size += chunk.length;
    if (size > limit) break;
  }
  return Buffer.concat(chunks, size);
}

/** The start of a file: all of it, or something over `limit` bytes. */
export function readUpTo(path: string, limit: number): Buffer {
  const fd = openForReading(path);
  try {
    return readStart(fd, limit);
  } finally {
    if (fd !== STDIN) closeSync(fd);
  }
}

/** The same for two spellings of one path. macOS ignores case. */
export const comparablePath = (path: string): string =>
  process.platform === 'darwin' ? resolve(path).toLowerCase() : resolve(path);

export const isPlainFile = (path: string): boolean =>
  path !== '-' && unlessRefused(() => statSync(systemPath(path)).isFile()) === true;

export const isFifo = (path: string): boolean => path !== '-' && statSync(systemPath(path)).isFIFO();

/** The same as `readUpTo`, but undefined if for this long there is neither a writer nor any data. */
export function readFifo(path: string, limit: number, milliseconds: number): Buffer | undefined {
  const fd = openSync(systemPath(path), constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    for (const deadline = performance.now() + milliseconds; performance.now() < deadline; pauseFor(5)) {
      const bytes = readStart(fd, limit);
      if (bytes.length > 0) return bytes;
    }
    return undefined;
  } finally {
    closeSync(fd);
  }
}

/** The most that a config file, schema or certificate may hold. */
export const LARGEST_FILE = 16 << 20;

export function readWhole(path: string, limit = LARGEST_FILE): Buffer {
  const bytes = onUsersFile('read', () => readUpTo(path, limit));
  if (bytes.length > limit) throw new BadValue(`larger than ${formatSize(limit)}, the most that is read; split it up`);
  return bytes;
}
