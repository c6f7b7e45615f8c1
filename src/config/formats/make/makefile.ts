// Reads a GNU Makefile as far as its variables and recipes.
import { type Excerpt, joinExcerpts, onLine, replaceIn, sliceOf, wholeLines } from '../excerpt.ts';
import type { Budget } from '../shell/shell-budget.ts';
import { placeholder } from '../shell/shell-word.ts';
import { endOfReference, MakeVariables } from './make-variables.ts';

const ASSIGNMENT = /^((?:(?:export|override|private)\s+){0,3})([^\s:=#+?!]+)\s*(:{0,3}=|[?+!]=)[ \t]*(.*)$/s;
const DEFINE = /^(?:(?:export|override|private)\s+){0,3}define\s+([^\s:=+?]+)/;

/** Each with the lines that its backslashes tie to it. */
function* logicalLines(text: string): Generator<Excerpt> {
  let [start, line, firstLine] = [0, 1, 1];
  for (let end = text.indexOf('\n'); end >= 0; end = text.indexOf('\n', end + 1)) {
    let backslashes = 0;
    while (text[end - 1 - backslashes] === '\\') backslashes += 1;
    line += 1;
    if (backslashes % 2 === 1) continue;
    if (end > start) yield wholeLines(text.slice(start, end), firstLine);
    [start, firstLine] = [end + 1, line];
  }
}

/** Where one of these characters first stands outside any `$(…)`. */
function indexOutsideReferences(text: string, characters: string): number {
  for (let at = 0; at < text.length; at = text[at] === '$' ? endOfReference(text, at) : at + 1) {
    if (characters.includes(text[at] ?? '') && text[at - 1] !== '\\') return at;
  }
  return -1;
}

export class Makefile {
  readonly variables: MakeVariables;
  /** The lines that are no recipe, each with the variable that it sets. */
  readonly unfollowed: (Excerpt & { readonly variable?: string | undefined })[] = [];
  readonly #recipes: Excerpt[][] = [];
  #recipe: Excerpt[] | undefined;
  readonly #exported = new Set<string>();
  readonly #doubtfulExports = new Set<string>();
  #exportsAll = false;
  #isOneShell = false;
  #conditionals = 0;
  #defines = 0;

  constructor(
    text: string,
    readonly budget: Budget,
  ) {
    this.variables = new MakeVariables(budget);
    if (/\$[({]eval\s/.test(text)) this.variables.untrack();
    for (const line of logicalLines(`${text}\n\n`)) this.#read(line);
  }

  #assign([, modifiers = '', name = '', operator = '', value = '']: RegExpExecArray, isForTarget: boolean): void {
    const { variables } = this;
    const isCertain = this.#conditionals === 0 && !isForTarget;
    if (modifiers.includes('export')) (isCertain ? this.#exported : this.#doubtfulExports).add(name);
    if (name.includes('$')) return isForTarget ? variables.untrack() : variables.forgetAll();
    // A target's own value also reaches whatever the target needs.
    if (isForTarget || /override|private/.test(modifiers)) variables.untrack(name);
    else if (isCertain) variables.assign(name, operator, value);
    else variables.forget(name);
  }

  #export(keyword: string, rest: string): void {
    const isCertain = keyword === 'export' && this.#conditionals === 0;
    if (rest === '' && isCertain) this.#exportsAll = true;
    else if (rest === '' || rest.includes('$')) this.#doubtfulExports.add('*');
    for (const name of rest.split(/\s+/)) (isCertain ? this.#exported : this.#doubtfulExports).add(name);
  }

  #rule(line: Excerpt, statement: string): void {
    const colon = indexOutsideReferences(statement, ':');
    this.#recipe = colon < 0 ? undefined : [];
    if (!this.#recipe) return;
    this.#isOneShell ||= statement.startsWith('.ONESHELL');
    if (statement.startsWith('.EXPORT_ALL_VARIABLES')) this.#export('export', '');
    const assignment = ASSIGNMENT.exec(
      statement
        .slice(colon + 1)
        .replace(/^:/, '')
        .trim(),
    );
    if (assignment && !assignment[2]?.includes(';')) return this.#assign(assignment, true);
    this.#recipes.push(this.#recipe);
    const semicolon = indexOutsideReferences(line.text, ';#');
    if (line.text[semicolon] === ';') this.#addToRecipe(sliceOf(line, semicolon + 1));
  }

  #addToRecipe(line: Excerpt): void {
    // A make that this one starts takes the values on its command line over the file's.
    const passed = /\bmake\b|\$[({]MAKE/.test(line.text) ? line.text.match(/(?<=[\s"'])\w+(?=[:+]?=)/g) : [];
    for (const name of passed ?? []) this.variables.untrack(name);
    this.#recipe?.push(replaceIn(line, /(?<=\n)\t/g, () => ''));
  }

  #read(line: Excerpt): void {
    const { variables } = this;
    this.budget.spendOn(line.text);
    if (this.#defines === 0 && this.#recipe && line.text.startsWith('\t')) return this.#addToRecipe(sliceOf(line, 1));
    const joined = line.text
      .split('\\\n')
      .map((part, at, all) => {
        const rest = at > 0 ? part.trimStart() : part;
        return at < all.length - 1 ? rest.trimEnd() : rest;
      })
      .join(' ');
    const comment = indexOutsideReferences(joined, '#');
    const statement = (comment < 0 ? joined : joined.slice(0, comment)).replaceAll('\\#', '#').trimStart();
    const [, keyword = '', rest = ''] = /^([-\w]*)\s*(.*)/s.exec(statement.trimEnd()) ?? [];
    const defined = DEFINE.exec(statement)?.[1];
    const assignment = ASSIGNMENT.exec(statement);
    if (defined !== undefined || this.#defines > 0) {
      if (defined !== undefined && this.#defines === 0) variables.forget(defined);
      this.#defines += Number(defined !== undefined) - Number(keyword === 'endef');
      this.unfollowed.push({ ...line, text: statement });
    } else if (assignment) {
      this.#recipe = undefined;
      this.#assign(assignment, false);
      this.unfollowed.push({ ...line, text: statement, variable: assignment[2] });
    } else if (/^(ifn?(eq|def)|else|endif)$/.test(keyword)) {
      this.#conditionals = Math.max(
        0,
        this.#conditionals + Number(keyword.startsWith('if')) - Number(keyword === 'endif'),
      );
      // In one shell, the lines on either side of it need not both run.
      this.#recipe?.push(onLine(placeholder(keyword), line.lineAt(0)));
    } else if (/^(-|s)?include$/.test(keyword)) variables.forgetAll();
    else if (keyword === 'export' || keyword === 'unexport') this.#export(keyword, rest);
    else if (/^(override )?undefine /.test(statement)) variables.untrack(statement.trim().split(/\s+/).at(-1));
    else if (statement.trim() !== '') {
      this.#rule(line, statement);
      if (!this.#recipe?.length) this.unfollowed.push({ ...line, text: statement });
    }
  }

  /** What the recipes' shells inherit. */
  environment(): { readonly isOpen: boolean; readonly values: ReadonlyMap<string, string> } {
    const { variables } = this;
    const isDoubtful = (name: string): boolean => this.#doubtfulExports.has(name) || this.#doubtfulExports.has('*');
    const names = new Set([...variables.names(), ...this.#exported]);
    const passed = [...names].filter((name) => this.#exportsAll || this.#exported.has(name) || isDoubtful(name));
    const valueOf = (name: string): string =>
      (isDoubtful(name) ? undefined : variables.valueOf(name)) ?? placeholder(`$${name}`);
    return { isOpen: variables.isOpen, values: new Map(passed.map((name) => [name, valueOf(name)])) };
  }

  /** What each shell is given. */
  *scripts(): Generator<Excerpt> {
    for (const recipe of this.#recipes) {
      const groups: Excerpt[][] = [];
      for (const line of recipe.map((each) => this.variables.expand(each))) {
        // It has lost the backslash before it, which is found only with the two lines side by side.
        const isFlag = /^\s*--\w/.test(line.text);
        if (groups.length === 0 || !(this.#isOneShell || isFlag)) groups.push([]);
        groups.at(-1)?.push(isFlag ? line : sliceOf(line, /^[-@+\s]*/.exec(line.text)?.[0].length ?? 0));
      }
      for (const group of groups) yield joinExcerpts(group, '\n');
    }
  }
}
