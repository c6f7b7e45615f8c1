import { statSync } from 'node:fs';
import { kindByName, SHEBANG } from '../config/file-kinds.ts';
import { Unreadable } from '../config/formats/unreadable-error.ts';
import { systemPath } from '../system/bytes.ts';
import { reasonOf, unlessRefused } from '../system/errors.ts';
import { readUpTo } from '../system/files.ts';
import { type FolderEntry, listFolder, realPathOf } from '../system/folders.ts';
import type { IsExcluded } from './exclude.ts';
import { GitIgnore } from './git-ignore.ts';

const SKIPPED_FOLDERS = new Set(['.git', 'node_modules', '.terraform']);
const SHEBANG_LENGTH = 100;

export interface Found {
  readonly path: string;
  /** Set for a folder that cannot be listed. */
  readonly fault?: Unreadable;
}

function isCandidate(entry: FolderEntry, path: string): boolean {
  const hasKnownName = kindByName(entry.name) !== undefined;
  if (!hasKnownName && entry.name.includes('.')) return false;
  // A link to a file counts. A link to a folder could lead in a circle, and a FIFO would block.
  if (!entry.isFile && !(entry.isLink && unlessRefused(() => statSync(systemPath(path)).isFile()))) return false;
  return hasKnownName || SHEBANG.test(unlessRefused(() => readUpTo(path, SHEBANG_LENGTH).toString()) ?? '');
}

function* search(folder: string, git: GitIgnore, isExcluded: IsExcluded): Generator<Found> {
  let entries: FolderEntry[];
  try {
    entries = listFolder(folder);
  } catch (error) {
    return yield { path: folder, fault: new Unreadable(`cannot list it (${reasonOf(error)}); check its permissions`) };
  }
  const prefix = folder === '.' ? '' : folder.replace(/\/*$/, '/');
  const isWanted = (name: string): boolean => !isExcluded(prefix + name) && !git.ignores(name);
  for (const entry of entries) {
    const { name, isFolder } = entry;
    // A file that is named - must not be taken for stdin.
    const path = prefix + name === '-' ? './-' : prefix + name;
    if (isFolder && !SKIPPED_FOLDERS.has(name) && isWanted(`${name}/`)) {
      yield* search(path, git.enter(name), isExcluded);
    } else if (isCandidate(entry, path) && isWanted(name)) yield { path };
  }
}

/** The files under a folder that could hold a policy, in the order of their names. */
export function searchFolder(folder: string, isExcluded: IsExcluded): Iterable<Found> {
  return isExcluded(`${folder}/`) ? [] : search(folder, GitIgnore.of(realPathOf(folder)), isExcluded);
}
