import { type Excerpt, joinExcerpts, onLine, replaceIn } from '../../formats/excerpt.ts';
import { placeholder } from '../../formats/shell/shell-word.ts';
import { member, type Tree } from '../../formats/tree.ts';
import { Environment, excerptOf, type Pipeline } from './pipeline.ts';

const INPUT = /\$\[\[[^\n]{0,200}?\]\]/g;
const REFERENCE = /\$\$|\$\w+|\$\{\w+\}/g;
const SCRIPTS = ['beforeScript', 'script', 'afterScript'];
const NOT_JOBS = new Set(['default', 'variables', 'workflow', 'include', 'stages', 'spec']);
/** GitLab's own limit, for `extends`. */
const DEEPEST = 11;

/** A job and what it extends, the weakest first. Undefined stands for a job in another file. */
type Lineage = readonly (Tree | undefined)[];

const listOf = (tree: Tree | undefined): readonly Tree[] => tree?.items ?? (tree ? [tree] : []);

class GitlabFile {
  readonly #top: ReadonlyMap<string, Tree>;
  readonly #hasIncludes: boolean;
  /** A dotenv report overrides the variables of the jobs after it. */
  readonly #hasDotenv: boolean;

  constructor(
    root: Tree,
    readonly pipeline: Pipeline,
  ) {
    this.#top = new Map(root.members?.map((each) => [each.key, each]));
    this.#hasIncludes = this.#top.has('include');
    this.#hasDotenv = [...this.#top.values()].some((job) => member(job, 'artifacts.reports.dotenv'));
  }

  #spend(tree: Tree | undefined): void {
    this.pipeline.reader.budget.spend(1 + (tree?.members?.length ?? 0) + (tree?.items?.length ?? 0));
  }

  /** Follows `!reference [job, key]`, which gives an unknown tree if that is in another file. */
  #resolve(tree: Tree, depth = 0): Tree {
    this.#spend(tree);
    if (tree.tag !== '!reference') return tree;
    const [first, ...keys] = (tree.items ?? []).map(({ text = '' }) => text);
    let target = depth < DEEPEST ? this.#top.get(first ?? '') : undefined;
    for (const key of keys) {
      this.#spend(target);
      target = target?.members?.find((each) => each.key === key);
    }
    return target ? this.#resolve(target, depth + 1) : { key: tree.key, line: tree.line, unknown: '!reference' };
  }

  #lineage(job: Tree | undefined, depth = 0): Lineage {
    this.#spend(job);
    if (!job || depth > DEEPEST) return [undefined];
    const parents = listOf(member(job, 'extends')).map(({ text = '' }) => this.#top.get(text));
    return [...parents.flatMap((parent) => this.#lineage(parent, depth + 1)), job];
  }

  /** The strongest setting of a key. */
  #setting(lineage: Lineage, key: string, line: number): Tree | undefined {
    const at = lineage.findLastIndex((job) => !job || member(job, key));
    return at < 0 ? undefined : (member(lineage[at], key) ?? { key, line, unknown: 'a job in another file' });
  }

  #lines(written: Tree, depth = 0): Excerpt[] {
    const tree = this.#resolve(written);
    // A command that cannot be known may set anything.
    if (tree.unknown !== undefined || depth > DEEPEST) {
      return [onLine(placeholder('a script in another file'), tree.line)];
    }
    if (tree.items) return tree.items.flatMap((item) => this.#lines(item, depth + 1));
    this.pipeline.handled.add(this.pipeline.reader.budget.spendOn(tree.text ?? ''));
    return [replaceIn(excerptOf(tree), INPUT, ([all]) => placeholder(all))];
  }

  /** The names that a rule or a matrix may set. */
  #varying(lineage: Lineage): string[] {
    const owners = [this.#top.get('workflow'), ...lineage];
    const rules = owners
      .flatMap((owner) => listOf(member(owner, 'rules')))
      .flatMap((rule) => listOf(this.#resolve(rule)));
    const rows = lineage.flatMap((job) => listOf(member(job, 'parallel.matrix')));
    return [...rules.map((rule) => member(rule, 'variables')), ...rows].flatMap((block) => {
      this.#spend(block);
      return block?.members?.map(({ key }) => key) ?? [];
    });
  }

  #environment(lineage: Lineage): Environment {
    const inherited = lineage.map((job) => member(job, 'inherit.variables')).findLast(Boolean);
    const blocks = [
      inherited && inherited.text !== 'true' ? { key: '', line: 1, unknown: 'inherit' } : this.#top.get('variables'),
      ...lineage.map((job) => (job ? member(job, 'variables') : { key: '', line: 1, unknown: 'extends' })),
    ].flatMap((block) => (block ? this.#resolve(block) : []));
    const lastUnknown = blocks.findLastIndex(({ unknown }) => unknown !== undefined);
    const written = new Map<string, string>();
    for (const variable of this.#hasDotenv
      ? []
      : blocks.slice(lastUnknown + 1).flatMap(({ members = [] }) => members)) {
      const tree = this.#resolve(variable);
      const { text, isBare } = member(tree, 'value') ?? tree;
      // GitLab reads YAML 1.1, where a bare 010 is 8.
      const isKnown =
        text !== undefined &&
        !(isBare && /^0\d|\d[_:]\d/.test(text)) &&
        !member(tree, 'expand') &&
        !member(tree, 'options');
      written.set(variable.key, isKnown ? text.replaceAll(INPUT, placeholder) : placeholder(`$${variable.key}`));
    }
    for (const name of this.#varying(lineage)) written.set(name, placeholder(`$${name}`));

    const environment = new Environment(undefined, this.#hasIncludes || this.#hasDotenv || lastUnknown >= 0);
    const valueOf = (reference: string): string => {
      const value = written.get(reference.replaceAll(/\W/g, ''));
      const known = value === undefined || value.includes('$') ? placeholder(reference) : value;
      return this.pipeline.reader.budget.spendOn(reference === '$$' ? '$' : known);
    };
    for (const [name, text] of written) {
      environment.set(name, this.pipeline.reader.budget.spendOn(text).replaceAll(REFERENCE, valueOf));
    }
    return environment;
  }

  #read(job: Tree, lineage: Lineage): void {
    const inheritsDefaults = !lineage.some((each) => member(each, 'inherit.default'));
    const [before, main, after] = SCRIPTS.map((key) => {
      const fallback = member(this.#top.get('default'), key) ?? this.#top.get(key.replace('S', '_s'));
      const doubtful = fallback && { key, line: job.line, unknown: 'inherit' };
      const tree = this.#setting(lineage, key, job.line) ?? (inheritsDefaults ? fallback : doubtful);
      return tree ? this.#lines(tree) : [];
    });
    const environment = this.#environment(lineage);
    // after_script has a shell of its own.
    for (const lines of [[before ?? [], main ?? []].flat(), after ?? []]) {
      this.pipeline.run(joinExcerpts(lines, '\n'), environment);
    }
  }

  read(): void {
    const jobs = [...this.#top.values()].filter(({ key, members }) => members && !NOT_JOBS.has(key));
    const isHidden = ({ key }: Tree): boolean => key.startsWith('.');
    for (const job of jobs.filter((each) => !isHidden(each))) {
      if (member(job, 'script') ?? member(job, 'extends')) this.#read(job, this.#lineage(job));
    }
    // A hidden job that nothing here uses is for another file, which may set any variable.
    for (const job of jobs.filter(isHidden)) {
      const isUsed = ({ text }: Tree): boolean => text === undefined || this.pipeline.handled.has(text);
      if (SCRIPTS.every((key) => listOf(member(job, key)).every(isUsed))) continue;
      const lines = SCRIPTS.flatMap((key) => listOf(member(job, key))).flatMap((tree) => this.#lines(tree));
      this.pipeline.run(joinExcerpts(lines, '\n'), new Environment(undefined, true));
    }
  }
}

export function readGitlabCi(root: Tree, pipeline: Pipeline): void {
  new GitlabFile(root, pipeline).read();
}
