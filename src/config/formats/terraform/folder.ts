// The Terraform files in one folder, which together are a module.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { systemPath } from '../../../system/bytes.ts';
import { unlessRefused } from '../../../system/errors.ts';
import { LARGEST_FILE, readUpTo } from '../../../system/files.ts';
import { listFolder } from '../../../system/folders.ts';
import { textOf } from '../../../system/text.ts';
import { Unreadable } from '../unreadable-error.ts';
import { parseFile } from './parse-hcl.ts';
import { jsonConfiguration, jsonVariables } from './parse-json.ts';
import { type Budget, OverBudget } from './step-budget.ts';
import type { Block, Body, Expression } from './syntax.ts';
import { sortedTexts } from './terraform-values.ts';

/** Terraform skips hidden files. */
export const isConfigName = (name: string): boolean => /^[^.].*\.(tf|tofu)(\.json)?$/.test(name);
export const isOverrideName = (name: string): boolean => /(^|_)override\.(tf|tofu)(\.json)?$/.test(name);

export function parseNamed(name: string, text: string, budget: Budget): Body {
  budget.spendOn(text);
  if (!name.endsWith('.json')) return parseFile(text, budget);
  return (name.endsWith('.tfvars.json') ? jsonVariables : jsonConfiguration)(text, budget);
}

/** `variable` blocks by `var.NAME`, and a block for each local by `local.NAME`. */
export type Definitions = ReadonlyMap<string, readonly Block[]>;

export function definitionsIn(blocks: readonly Block[]): Definitions {
  const definitions = new Map<string, Block[]>();
  const define = (reference: string, block: Block): void =>
    void definitions
      .set(reference, definitions.get(reference) ?? [])
      .get(reference)
      ?.push(block);
  for (const block of blocks) {
    if (block.type === 'variable') define(`var.${block.labels[0]}`, block);
    if (block.type === 'resource' || block.type === 'module') define(addressOf(block), block);
    if (block.type !== 'locals') continue;
    for (const local of block.attributes) define(`local.${local.name}`, { ...block, attributes: [local] });
  }
  return definitions;
}

export const addressOf = ({ type, labels }: Block): string => [type, ...labels].join('.');

/** Parses a file only once something in it is needed, and then only once. */
export class Folder {
  private readonly names: readonly string[];
  private readonly bodies = new Map<string, Body | Unreadable>();
  private readonly selections = new Map<RegExp, string[]>();
  private knownDefinitions: Definitions | undefined;
  private knownOverrides: Definitions | undefined;
  private knownAssignments: ReadonlyMap<string, Expression> | string | undefined;

  /** Stdin has no folder. */
  constructor(readonly path: string | undefined) {
    this.names = sortedTexts(
      (path !== undefined && unlessRefused(() => listFolder(path).map(({ name }) => name))) || [],
    );
  }

  /** Undefined if it cannot be read. A FIFO is not even opened, as that would block. */
  text(name: string): string | undefined {
    const path = join(this.path ?? '', name);
    const bytes = unlessRefused(() => (statSync(systemPath(path)).isFile() ? readUpTo(path, LARGEST_FILE) : undefined));
    return bytes && bytes.length <= LARGEST_FILE ? textOf(bytes) : undefined;
  }

  /** The bytes of all its Terraform files. */
  size(): number {
    return this.names
      .filter((name) => /\.(tf|tofu|tfvars)(\.json)?$/.test(name))
      .reduce(
        (sum, name) => sum + (unlessRefused(() => statSync(systemPath(join(this.path ?? '', name))).size) ?? 0),
        0,
      );
  }

  /** The files, other than overrides, whose text has a match. */
  filesWith(pattern: RegExp): string[] {
    const names =
      this.selections.get(pattern) ??
      this.names.filter((name) => isConfigName(name) && !isOverrideName(name) && pattern.test(this.text(name) ?? ''));
    this.selections.set(pattern, names);
    return names;
  }

  /** The error names the file, since it is reported for another. */
  body(name: string, budget: Budget): Body | Unreadable {
    const body = this.bodies.get(name) ?? this.parse(name, budget);
    this.bodies.set(name, body);
    return body;
  }

  blocks(name: string, budget: Budget): readonly Block[] {
    const body = this.body(name, budget);
    if (body instanceof Unreadable) throw body;
    return body.blocks;
  }

  /** What a broken file defines is unknown. */
  definitions(budget: Budget): Definitions {
    return (this.knownDefinitions ??= definitionsIn(
      this.filesWith(/\b(variable|locals)\b/)
        .map((name) => this.body(name, budget))
        .flatMap((body) => (body instanceof Unreadable ? [] : body.blocks)),
    ));
  }

  overrides(budget: Budget): Definitions {
    return (this.knownOverrides ??= definitionsIn(
      this.names
        .filter((name) => isConfigName(name) && isOverrideName(name))
        .flatMap((name) => this.blocks(name, budget)),
    ));
  }

  /** What the files that Terraform loads by itself assign to variables, or the name of one that cannot be read. */
  assignments(budget: Budget): ReadonlyMap<string, Expression> | string {
    return (this.knownAssignments ??= this.readAssignments(budget));
  }

  private readAssignments(budget: Budget): ReadonlyMap<string, Expression> | string {
    const assignments = new Map<string, Expression>();
    for (const pattern of [/^terraform\.tfvars(\.json)?$/, /\.auto\.tfvars(\.json)?$/]) {
      for (const name of this.names.filter((each) => pattern.test(each))) {
        const body = this.body(name, budget);
        if (body instanceof Unreadable) return name;
        for (const attribute of body.attributes) assignments.set(attribute.name, attribute.value);
      }
    }
    return assignments;
  }

  private parse(name: string, budget: Budget): Body | Unreadable {
    const needs = `it needs ${join(this.path ?? '', name)}`;
    const text = this.text(name);
    if (text === undefined) {
      return new Unreadable(`${needs}, which cannot be read; check its type, size and permissions`);
    }
    try {
      return parseNamed(name, text, budget);
    } catch (error) {
      if (!(error instanceof Unreadable) || error instanceof OverBudget) throw error;
      return new Unreadable(`${needs}:${error.line ?? 1}, which is ${error.message}`);
    }
  }
}
