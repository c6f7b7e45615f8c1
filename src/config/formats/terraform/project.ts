// What one run knows of all its Terraform files: which folders call which, and how much work is left.
import { basename, dirname, join, relative } from 'node:path';
import { realPathOf } from '../../../system/folders.ts';
import { Unreadable } from '../unreadable-error.ts';
import { Folder, isConfigName } from './folder.ts';
import { Budget, CALL_STEPS, MOST_STEPS } from './step-budget.ts';
import { attributeOf, type Block } from './syntax.ts';

/** Any file may take this much work, and a step for each character. More comes out of a reserve that all share. */
const OWN_STEPS = 20_000;

/** One name for a folder, by whatever links it was reached. */
const canonical = (path: string): string => relative('.', realPathOf(path)) || '.';

export const folderAt = ({ path = '.' }: Folder, source: string): string =>
  canonical(join(path, source.replaceAll('\\', '/')));

/** The folder that a block calls, if it is a local module's. */
export function calledFolder(block: Block, folder: Folder): string | undefined {
  const source = block.type === 'module' ? attributeOf(block, 'source') : undefined;
  const target = source?.kind === 'literal' ? String(source.value) : '';
  return folder.path !== undefined && /^\.\.?[/\\]/.test(target) ? folderAt(folder, target) : undefined;
}

interface Outline {
  readonly hasResources: boolean;
  /** The folders that each file calls. */
  readonly calls: ReadonlyMap<string, readonly string[]>;
}

export class Project {
  private readonly folders = new Map<string, Folder>();
  private readonly outlines = new Map<string, Outline>();
  private readonly leads = new Map<string, boolean>();
  private readonly searched = new Map<string, Set<string>>();
  private called: ReadonlySet<string> | undefined;
  private reserve = MOST_STEPS;
  private spentOnFolders = 0;

  /** The patterns match the text of a file that has a resource to read, and of one that calls a local module. */
  constructor(
    files: readonly string[],
    private readonly resource: RegExp,
    private readonly localModule: RegExp,
  ) {
    for (const file of files.filter((each) => isConfigName(basename(each)))) {
      const folder = canonical(dirname(file));
      this.searched.set(folder, (this.searched.get(folder) ?? new Set<string>()).add(basename(file)));
    }
  }

  withBudget<Result>(characters: number, work: (budget: Budget) => Result): Result {
    const own = OWN_STEPS + characters;
    const budget = new Budget(Math.min(MOST_STEPS, own + this.reserve));
    try {
      return work(budget);
    } finally {
      this.reserve = Math.max(0, this.reserve - Math.max(0, budget.spent - own));
      this.spentOnFolders += budget.spent;
      // What was parsed must not pile up in memory.
      if (this.spentOnFolders > MOST_STEPS / 2) {
        this.folders.clear();
        this.spentOnFolders = 0;
      }
    }
  }

  folder(path: string): Folder {
    const folder = this.folders.get(path) ?? new Folder(path);
    this.folders.set(path, folder);
    return folder;
  }

  folderOf(file: string): Folder {
    return file === '-' ? new Folder(undefined) : this.folder(canonical(dirname(file)));
  }

  filesToRead(folder: Folder): string[] {
    return [...new Set([...folder.filesWith(this.resource), ...folder.filesWith(this.localModule)])];
  }

  isSearched({ path }: Folder, name: string): boolean {
    return this.searched.get(path ?? '')?.has(name) ?? false;
  }

  /** Whether a folder, or one that it calls, has a resource to read. */
  leadsToResources(path: string): boolean {
    const leads = this.leads.get(path) ?? [...this.reachedFrom([path])].some((each) => this.outline(each).hasResources);
    this.leads.set(path, leads);
    return leads;
  }

  /** Whether a searched file calls it. One that calls itself does not count, or nothing would report that. */
  isCalled({ path }: Folder): boolean {
    this.called ??= this.reachedFrom(
      [...this.searched].flatMap(([folder, names]) =>
        [...this.outline(folder).calls].flatMap(([name, targets]) => (names.has(name) ? targets : [])),
      ),
    );
    return path !== undefined && this.called.has(path) && !this.reachedFrom(this.callsOf(path)).has(path);
  }

  private callsOf(path: string): string[] {
    return [...this.outline(path).calls.values()].flat();
  }

  private reachedFrom(paths: readonly string[]): Set<string> {
    const reached = new Set(paths);
    for (const path of reached) for (const target of this.callsOf(path)) reached.add(target);
    return reached;
  }

  private outline(path: string): Outline {
    const known = this.outlines.get(path);
    if (known) return known;
    const folder = this.folder(path);
    const outline = {
      hasResources: folder.filesWith(this.resource).length > 0,
      calls: new Map(folder.filesWith(this.localModule).map((name) => [name, this.callsIn(path, name)])),
    };
    // A large project is owed the work of parsing it.
    this.reserve += Math.min(folder.size() / 2, MOST_STEPS);
    this.outlines.set(path, outline);
    return outline;
  }

  /** A file that cannot be read calls nothing. It is reported in its own turn. */
  private callsIn(path: string, name: string): string[] {
    const folder = this.folder(path);
    try {
      return this.withBudget(folder.text(name)?.length ?? 0, (budget) => {
        const calls = folder.blocks(name, budget).filter(({ type }) => type === 'module');
        budget.spend(CALL_STEPS * calls.length);
        return [...new Set(calls.flatMap((block) => calledFolder(block, folder) ?? []))];
      });
    } catch (error) {
      if (error instanceof Unreadable) return [];
      throw error;
    }
  }
}
