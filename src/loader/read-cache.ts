// A cache file is V8's data twice, and then the file's own name. V8 crashes on damaged data, and comparing two copies is
// far quicker than loading anything that can sum one. The data comes first because V8 copies it if unaligned.
import { closeSync, constants, existsSync, fstatSync, openSync, readFileSync, type Stats } from 'node:fs';

/** Set by the build: a hash of all the code. V8 itself compares only the length of a source. */
declare const CODE_HASH: string;

export function cacheName(file: string): string {
  const node = `${process.version}-${process.versions.v8}-${process.platform}-${process.arch}`;
  return `${file}-${CODE_HASH}-${node}.cache`;
}

/** As in the XDG Base Directory Specification, a relative path counts as none. */
export function userCacheFolder(): string | undefined {
  const { XDG_CACHE_HOME, HOME } = process.env;
  if (XDG_CACHE_HOME?.startsWith('/')) return `${XDG_CACHE_HOME}/retryctl`;
  return HOME?.startsWith('/') ? `${HOME}/.cache/retryctl` : undefined;
}

export const isOwnedByUser = ({ uid }: Stats): boolean => uid === process.geteuid?.();
export const isPrivate = (stats: Stats): boolean => isOwnedByUser(stats) && (stats.mode & 0o077) === 0;

/** A cache is code, so one that another user could have written is not read. */
function readPrivateFile(path: string): Buffer | undefined {
  const fd = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    return isPrivate(fstatSync(fd)) ? readFileSync(fd) : undefined;
  } finally {
    closeSync(fd);
  }
}

/** Undefined if the file has been damaged, cut short or renamed. */
function dataOf(name: string, bytes: Buffer | undefined): Buffer | undefined {
  const end = (bytes?.length ?? 0) - name.length;
  if (bytes?.toString('latin1', end) !== name) return undefined;
  const data = bytes.subarray(0, end >> 1);
  return data.equals(bytes.subarray(end >> 1, end)) ? data : undefined;
}

/** The build's own cache if it was made with this Node, or else the user's. One that is damaged counts as none. */
export function readCache(name: string): Buffer | undefined {
  const shipped = `${__dirname}/cache/${name}`;
  try {
    const data = existsSync(shipped) ? dataOf(name, readFileSync(shipped)) : undefined;
    const folder = userCacheFolder();
    return data ?? (folder === undefined ? undefined : dataOf(name, readPrivateFile(`${folder}/${name}`)));
  } catch {
    return undefined;
  }
}
