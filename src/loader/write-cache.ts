import { existsSync, lstatSync, mkdirSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Script } from 'node:vm';
import { isOwnedByUser, isPrivate, userCacheFolder } from './read-cache.ts';

const MAX_FOLDER_BYTES = 32_000_000;

export function serializeCache(name: string, script: Script): Buffer {
  const data = script.createCachedData();
  return Buffer.concat([data, data, Buffer.from(name)]);
}

/** Under sudo, HOME may be another user's, who could not remove what we made there. */
function makeUnderOwnFolder(path: string): void {
  if (!existsSync(path) && isOwnedByUser(statSync(dirname(path)))) mkdirSync(path, 0o700);
}

/** A run beside this one must not find half a file. */
function writeAtomically(path: string, bytes: Buffer): void {
  const temporary = `${path}.${process.pid}.cache`;
  try {
    writeFileSync(temporary, bytes, { flag: 'wx', mode: 0o600 });
    renameSync(temporary, path);
  } finally {
    rmSync(temporary, { force: true });
  }
}

function removeOldest(folder: string): void {
  const newestFirst = readdirSync(folder)
    .filter((name) => name.endsWith('.cache'))
    .map((name) => ({ name, stats: lstatSync(join(folder, name)) }))
    .toSorted((a, b) => b.stats.mtimeMs - a.stats.mtimeMs);
  let total = 0;
  for (const { name, stats } of newestFirst) {
    total += stats.size;
    if (total > MAX_FOLDER_BYTES) rmSync(join(folder, name), { force: true });
  }
}

export function writeUserCaches(scripts: ReadonlyMap<string, Script>): void {
  const folder = userCacheFolder();
  if (folder === undefined) return;
  try {
    makeUnderOwnFolder(dirname(folder));
    makeUnderOwnFolder(folder);
    if (!isPrivate(lstatSync(folder))) return;
    for (const [name, script] of scripts) writeAtomically(join(folder, name), serializeCache(name, script));
    removeOldest(folder);
  } catch {
    // A cache only saves time, so a home that is read-only or full is no failure.
  }
}
