// The resources that a file makes: its own, and those of the local modules that it calls.
import { basename, join } from 'node:path';
import type { Finding } from '../../../rules/all-rules.ts';
import type { Tree } from '../tree.ts';
import { Unreadable } from '../unreadable-error.ts';
import { iterating, treeOfBlock } from './block-tree.ts';
import { evaluate, type Scope } from './evaluate.ts';
import { addressOf, definitionsIn, type Folder, isOverrideName, parseNamed } from './folder.ts';
import { moduleScope, rootInputs } from './module.ts';
import { onLine, overridden } from './overrides.ts';
import { calledFolder, type Project } from './project.ts';
import { type Budget, CALL_STEPS, REPORT_STEPS } from './step-budget.ts';
import { attributeOf, type Block } from './syntax.ts';
import { asNumber, asText, entriesOf } from './terraform-values.ts';
import { validationErrors } from './validate.ts';

/** One instance of a resource, with its expressions evaluated. */
export interface Resource {
  readonly type: string;
  /** Its name in the file, after those of any modules. Each has an index if it has several instances. */
  readonly address: string;
  readonly tree: Tree;
  readonly errors: readonly Finding[];
  /** Where its block is, if that is in a module. The tree then has the line of the call. */
  readonly origin?: string | undefined;
}

export interface Reading {
  readonly project: Project;
  /** No other resources are evaluated. */
  readonly types: ReadonlySet<string>;
  readonly budget: Budget;
}

/** One use of a module. */
interface Use {
  readonly folder: Folder;
  readonly scope: Scope;
  readonly prefix: string;
  readonly callers: readonly Folder[];
  /** The line of the outermost call. */
  readonly line?: number;
}

const MOST_COUNTED = 1000;
const DEEPEST_CALL = 50;

/** A scope for each instance that `for_each` or `count` makes. Just one if they cannot be known. */
function instancesOf(block: Block, scope: Scope): Scope[] {
  const [forEach, count] = [attributeOf(block, 'for_each'), attributeOf(block, 'count')];
  if (forEach) {
    const entries = entriesOf(evaluate(forEach, scope));
    return entries?.map(([key, value]) => iterating(scope, 'each', { key, value })) ?? [scope];
  }
  const length = Number(count && asText(asNumber(evaluate(count, scope))));
  if (!Number.isInteger(length) || length < 0 || length > MOST_COUNTED) return [scope];
  return Array.from({ length }, (_, index) => iterating(scope, 'count', { index }));
}

function forInstances(block: Block, use: Use, make: (scope: Scope, address: string) => Resource[]): Resource[] {
  const scopes = instancesOf(block, use.scope);
  const name = use.prefix + (block.labels.at(-1) ?? '');
  use.scope.budget.spend(scopes.length * (1 + (name.length >> 2)));
  return scopes.flatMap((scope, index) => make(scope, scopes.length > 1 ? `${name}.${index}` : name));
}

function expandResource(block: Block, file: string, use: Use): Resource[] {
  const [type = ''] = block.labels;
  const placed = use.line === undefined ? block : onLine(block, use.line);
  const origin = use.line === undefined ? undefined : `${join(use.folder.path ?? '', file)}:${block.line}`;
  const errors = validationErrors(placed);
  return forInstances(placed, use, (scope, address) => {
    scope.budget.spend(REPORT_STEPS * (1 + errors.length));
    return [{ type, address, tree: treeOfBlock(placed, scope), errors, origin }];
  });
}

function expandCall(block: Block, use: Use, reading: Reading): Resource[] {
  const { project, budget } = reading;
  const path = calledFolder(block, use.folder);
  budget.spend(CALL_STEPS);
  if (path === undefined || !project.leadsToResources(path)) return [];
  const folder = project.folder(path);
  const callers = [...use.callers, use.folder];
  const line = use.line ?? block.line;
  if (callers.some((caller) => caller.path === path) || callers.length > DEEPEST_CALL) {
    throw new Unreadable(
      `the module in ${path} calls itself, or lies over ${DEEPEST_CALL} calls deep; mend its source`,
      line,
    );
  }
  const files = project.filesToRead(folder);
  const args = new Map(block.attributes.map(({ name, value }) => [name, value]));
  return forInstances(block, use, (outer, address) => {
    const scope = moduleScope(
      folder,
      (name) => {
        const argument = args.get(name);
        return argument && evaluate(argument, outer);
      },
      budget,
    );
    const inner = { folder, scope, prefix: `${address}.`, callers, line };
    return files.flatMap((file) => expandBlocks(folder.blocks(file, budget), file, inner, reading));
  });
}

const isRead = ({ type, labels: [resourceType = ''] }: Block, { types }: Reading): boolean =>
  type === 'module' || (type === 'resource' && types.has(resourceType));

const sizeOf = ({ attributes, blocks }: Block): number =>
  blocks.reduce((sum, inner) => sum + sizeOf(inner), 1 + attributes.length);

function expandBlocks(blocks: readonly Block[], file: string, use: Use, reading: Reading): Resource[] {
  reading.budget.spend(1 + blocks.length);
  return blocks
    .filter((block) => isRead(block, reading))
    .flatMap((written) => {
      const overrides = use.folder.overrides(reading.budget).get(addressOf(written)) ?? [];
      for (const part of [written, ...overrides]) reading.budget.spend(sizeOf(part) + sizeOf(written));
      const block = overridden(written, overrides);
      return block.type === 'module' ? expandCall(block, use, reading) : expandResource(block, file, use);
    });
}

/** For an override file: the blocks that it changes, unless their own file is searched too. */
function changedBlocks(overrides: readonly Block[], folder: Folder, { project, budget }: Reading): Block[] {
  const bases = new Map(
    project
      .filesToRead(folder)
      .flatMap((file) => folder.blocks(file, budget).map((block) => [addressOf(block), { block, file }] as const)),
  );
  return overrides.flatMap((override) => {
    const base = bases.get(addressOf(override));
    if (!base) return override;
    return project.isSearched(folder, base.file) ? [] : onLine(base.block, override.line);
  });
}

/** Undefined if they are judged through another file: one that calls this folder, or that this one overrides. */
export function terraformResources(
  path: string,
  text: string,
  isJson: boolean,
  reading: Reading,
): Resource[] | undefined {
  const { project, budget } = reading;
  const [folder, file] = [project.folderOf(path), basename(path)];
  if (project.isCalled(folder)) return undefined;
  const { blocks } = parseNamed(isJson ? '.json' : '', text, budget);
  const isOverride = isOverrideName(file);
  const scope = moduleScope(folder, rootInputs(folder, budget), budget, isOverride ? undefined : definitionsIn(blocks));
  const own = blocks.filter((block) => isRead(block, reading));
  const judged = isOverride ? changedBlocks(own, folder, reading) : own;
  if (judged.length === 0 && own.length > 0) return undefined;
  return expandBlocks(judged, file, { folder, scope, prefix: '', callers: [] }, reading);
}
