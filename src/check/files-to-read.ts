import { statSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { systemPath } from '../system/bytes.ts';
import { unlessRefused } from '../system/errors.ts';
import { realPathOf } from '../system/folders.ts';
import { excluder } from './exclude.ts';
import { type Found, searchFolder } from './search.ts';

export interface Candidate extends Found {
  readonly isNamed: boolean;
}

function candidatesAt(path: string, excluded: readonly string[]): Candidate[] {
  if (path !== '-' && unlessRefused(() => statSync(systemPath(path)).isDirectory())) {
    return Array.from(searchFolder(path, excluder(excluded, path)), (found) => ({ ...found, isNamed: false }));
  }
  return path !== '-' && excluder(excluded, dirname(path))(path) ? [] : [{ path, isNamed: true }];
}

/** The files to read, each once. A link to a file counts apart from it, since it has other neighbours. */
export function candidatesIn(paths: readonly string[], excluded: readonly string[]): Candidate[] {
  const realFolders = new Map<string, string>();
  const candidates = new Map<string, Candidate>();
  for (const candidate of paths.flatMap((path) => candidatesAt(path, excluded))) {
    const folder = dirname(candidate.path);
    if (!realFolders.has(folder)) realFolders.set(folder, realPathOf(folder));
    const key = candidate.path === '-' ? '-' : `${realFolders.get(folder)}/${basename(candidate.path)}`;
    const earlier = candidates.get(key) ?? candidate;
    candidates.set(key, { ...earlier, isNamed: earlier.isNamed || candidate.isNamed });
  }
  return [...candidates.values()];
}
