// Follows a script from top to bottom to learn what its commands would be given. Nothing is run.
import type { Excerpt } from '../excerpt.ts';
import { DEEPEST_NESTING, tooDeep, Unreadable } from '../unreadable-error.ts';
import { bareNamesIn } from './arithmetic.ts';
import { Assigner } from './assignments.ts';
import { type Definitions, Functions, RUNS_UNSEEN_CODE } from './definitions.ts';
import { Expander } from './expand.ts';
import type { Parse } from './grammar.ts';
import { type Handover, Handovers, ONLY_PRINTS } from './handovers.ts';
import type { ShellNode } from './node.ts';
import { parseScript } from './parse-script.ts';
import type { Budget } from './shell-budget.ts';
import type { Argument, Word } from './shell-word.ts';
import { Variables } from './variables.ts';

export interface Command<Meaning = unknown> {
  readonly meaning: Meaning;
  readonly words: readonly Argument[];
  readonly firstLine: number;
  readonly lastLine: number;
  /** Where the function that it is in was called. */
  readonly callLine: number | undefined;
  /** A flag that starts the next command, having lost the backslash that tied it to this one. */
  cutOff?: Argument | undefined;
}

export interface Search<Meaning> {
  readonly parse: Parse;
  readonly budget: Budget;
  /** Undefined for a command that is not wanted. */
  readonly interpret: (words: readonly Argument[]) => Meaning | undefined;
  /** Matches text that holds a wanted command. */
  readonly mention: RegExp;
  readonly isZsh: boolean;
}

const SPECIAL_BUILTIN = /^(:|\.|source|eval|exec|export|readonly|set|shift|trap|unset|times)$/;
/** What a sourced file is taken not to have turned into a function. */
const WELL_KNOWN =
  /^(:|echo|printf|test|true|false|cd|pwd|set|shift|read|unset|exit|return|break|continue|trap|sleep|cat|grep|sed|mkdir|rm|cp|mv|curl|git|docker|gcloud|gsutil)$/;
/** As a command's name, one of these shows that the grammar has lost track of the structure. */
const RESERVED = /^([{}!]|\(\(|\[\[|if|then|elif|else|fi|for|while|until|do|done|case|esac|select|function|coproc)$/;

const isRedirect = ({ type }: ShellNode): boolean => type.endsWith('_redirect');
const isAssignment = ({ type }: ShellNode): boolean => type === 'variable_assignment';

/** The grammar takes the words after a redirection for further destinations. */
function wordsAfter({ type, children }: ShellNode): ShellNode[] {
  if (type !== 'file_redirect') return [];
  const operator = children.findIndex((part) => /^[<>&]/.test(part.type));
  const end = children.findIndex((part, at) => at > operator + 1 && children[at - 1]?.end !== part.start);
  if (children[operator]?.type.endsWith('-')) return children.slice(operator + 1);
  return end < 0 ? [] : children.slice(end);
}

/** One shell, which may be given several scripts in turn. */
export class Shell<Meaning> {
  readonly variables = new Variables();
  readonly found: (Command<Meaning> | Handover)[] = [];
  readonly faults: ShellNode[] = [];
  readonly #expander: Expander;
  readonly #assigner: Assigner;
  readonly #functions: Functions;
  readonly #handovers: Handovers;
  /** By where their command ends: the grammar hangs those of `a && b >file` on the whole list. */
  #redirects: { readonly after: number; readonly nodes: readonly ShellNode[] } | undefined;
  #hasUnseenFunctions = false;
  #previous: Command<Meaning> | undefined;
  #callLine: number | undefined;
  #depth = 0;

  constructor(readonly search: Search<Meaning>) {
    const { variables } = this;
    this.#expander = new Expander({ ...search, variables, follow: (node) => this.#followUnknown(node) });
    this.#assigner = new Assigner(variables, this.#expander);
    this.#functions = new Functions(variables, search.budget, (body) => this.#walkAll(body));
    this.#handovers = new Handovers((text) => search.mention.test(search.budget.spendOn(text)));
  }

  #followUnknown(node: ShellNode): void {
    if (node.type !== 'expansion') return this.#walk(node);
    if (/^\s*\$\{!\w+:?=/.test(node.text)) this.variables.forgetAll();
    // An index and an offset are arithmetic, and ${X:=1} assigns.
    if (/^\s*\$\{[#!]?[\w@*]+(\[|=|:[^-+?])/.test(node.text)) this.#expander.arithmetic(node.text);
    this.#maybe(node.children);
  }

  #maybe(nodes: readonly ShellNode[]): void {
    this.variables.maybe(() => this.#walkAll(nodes));
  }

  /** Only the last pass counts, as it is the one that holds for every round. */
  #repeatedly(run: () => void): void {
    const { length } = this.found;
    const knowledge = (): number => this.#functions.count + Number(this.#hasUnseenFunctions);
    for (let before = -1; before !== knowledge();) {
      before = knowledge();
      this.variables.repeatedly(() => {
        this.found.length = length;
        run();
      });
    }
  }

  #call(definitions: Definitions, node: ShellNode, parameters: readonly Word[]): void {
    const outerLine = this.#callLine;
    const prefixes = node.children.filter(isAssignment);
    this.#callLine = node.line;
    for (const prefix of prefixes) this.#assigner.assignForCall(prefix);
    this.#functions.call(definitions, parameters);
    for (const prefix of prefixes) this.#assigner.forgetTarget(prefix);
    this.#callLine = outerLine;
  }

  #ranUnseenCode(): void {
    this.#hasUnseenFunctions = true;
    this.#functions.mayAllBeReplaced();
  }

  /** What a command that is none of the script's functions may do to its variables. */
  #runOther({ text: name, unknown }: Word, words: readonly Word[], node: ShellNode): void {
    const { variables } = this;
    const prefixes = node.children.filter(isAssignment);
    this.#maybe(prefixes.flatMap(({ children }) => children));
    if (SPECIAL_BUILTIN.test(name)) for (const prefix of prefixes) this.#assigner.forgetTarget(prefix);
    if (name.includes('/') && !/^\$[({].*[)}]$/s.test(name)) return;
    if (RUNS_UNSEEN_CODE.test(name)) this.#ranUnseenCode();
    const isMisread = RESERVED.test(name) || name.includes('=');
    if (unknown || isMisread || (this.#hasUnseenFunctions && !WELL_KNOWN.test(name))) variables.forgetAll();
    if (name === 'unset') for (const { text } of words) this.#functions.mayBeUnset(text);
    if (name === 'trap' && words.slice(1).some(({ text }) => !/^(EXIT|0)$/i.test(text))) {
      this.#functions.untrackNamesIn(words.map(({ text }) => text).join(' '));
    }
    this.#assigner.runBuiltin(name, words);
  }

  #command(node: ShellNode): void {
    const own = node.children.filter(isRedirect);
    const after = this.#redirects?.after === node.end ? this.#redirects.nodes : [];
    const written = [
      ...node.children.filter((part) => !isAssignment(part) && !isRedirect(part)),
      ...after.flatMap(wordsAfter),
    ];
    const words = this.#expander.words(written);
    this.#maybe(own);
    // As in `exec {fd}>file`.
    for (const { text } of words) if (/^\{\w+\}$/.test(text)) this.#assigner.forget(text.slice(1, -1));

    const start = words.findIndex(({ text }) => !/^(time|command|builtin|-p|--)$/.test(text));
    const name = words[start];
    this.#previous = undefined;
    if (!name?.text) return this.#maybe(node.children.filter(isAssignment));
    const skipsFunctions = words.slice(0, start).some(({ text }) => text === 'command' || text === 'builtin');
    const definitions = skipsFunctions ? undefined : this.#functions.named(name.text);
    const takesText = ONLY_PRINTS.test(name.text) || name.text === 'eval';
    const meaning = takesText ? undefined : this.search.interpret(words.slice(start));
    const isWanted = meaning !== undefined;
    const { length } = this.found;
    if (definitions) this.#call(definitions, node, words.slice(start + 1));
    else if (!isWanted) this.found.push(...this.#handovers.inCommand(words.slice(start), node, [...own, ...after]));
    if (!isWanted && (!definitions || definitions.has(undefined))) this.#runOther(name, words.slice(start + 1), node);
    // A wrapper that was followed has given the command as it is really run.
    if (!isWanted || this.found.length > length) return;
    const lastLine = node.script.lineAt(Math.max(node.end, ...after.map(({ end }) => end)) - 1);
    this.#previous = { meaning, words: words.slice(start), firstLine: node.line, lastLine, callLine: this.#callLine };
    this.found.push(this.#previous);
  }

  #redirected({ children: [body, ...redirects] }: ShellNode): void {
    if (!body) return;
    const outer = this.#redirects;
    const trailing = new Set(redirects.flatMap(wordsAfter));
    const [documents, files] = [true, false].map((wanted) =>
      redirects.filter(({ type }) => (type === 'heredoc_redirect') === wanted),
    );
    this.#maybe(files?.flatMap(({ children }) => children).filter((part) => !trailing.has(part)) ?? []);
    this.#redirects = { after: body.end, nodes: redirects };
    // A command is skipped if its redirection fails.
    if (body.type === 'list') this.#walk(body);
    else this.#maybe([body]);
    this.#redirects = outer;
    this.#maybe(documents ?? []);
  }

  /** In `a && b && c || d`, only `a` is sure to run, and `c` runs only after `b`. */
  #list({ children }: ShellNode): void {
    const or = children.findIndex(({ type }) => type === '||');
    this.#walkAll(children.slice(0, 1));
    this.#maybe(children.slice(1, or < 0 ? undefined : or));
    for (const part of or < 0 ? [] : children.slice(or)) this.#maybe([part]);
  }

  #pipeline(node: ShellNode): void {
    const { children } = node;
    const { length } = this.found;
    children.forEach((part, index) => {
      // Some shells run the last part themselves, and the grammar may put what comes before `&&` into the first.
      const mayAssign = index === children.length - 1 || /&&|\|\|/.test(this.search.budget.spendOn(part.text));
      if (mayAssign) this.#maybe([part]);
      else this.variables.isolated(() => this.#walk(part));
    });
    if (this.found.length === length) this.found.push(...this.#handovers.inPipeline(node));
  }

  #conditional({ children }: ShellNode): void {
    const then = children.findIndex(({ type }) => type === 'then');
    const isOtherBranch = ({ type }: ShellNode): boolean => type === 'elif_clause' || type === 'else_clause';
    this.#walkAll(children.slice(0, then + 1));
    this.#maybe(children.slice(then + 1).filter((part) => !isOtherBranch(part)));
    for (const branch of children.filter(isOtherBranch)) this.#maybe([branch]);
  }

  #loop({ type, children }: ShellNode): void {
    const header = type === 'while_statement' ? [] : children.slice(0, -1);
    if (type === 'for_statement') this.#walkAll(header);
    this.#repeatedly(() => {
      if (type === 'for_statement') this.#assigner.forget(header[1]?.text ?? '');
      else this.#expander.arithmetic(header.map(({ text }) => text).join(' '));
      this.#walkAll(children.slice(header.length));
    });
  }

  /** Where the grammar fails, it is not known what runs, or when. */
  #misread({ children, text }: ShellNode): void {
    const forget = (): void => {
      const names = bareNamesIn(this.search.budget.spendOn(text));
      const mayDoAnything = (name: string): boolean =>
        RESERVED.test(name) || RUNS_UNSEEN_CODE.test(name) || this.#functions.named(name) !== undefined;
      if (names.some(mayDoAnything) || /^[{}()]$|\(\)/.test(text)) this.variables.forgetAll();
      for (const name of names) this.#assigner.forget(name);
    };
    forget();
    for (const part of children) this.#maybe([part]);
    forget();
  }

  #visit(node: ShellNode): void {
    const { children } = node;
    // The grammar takes --flag=value for an assignment, so the type of node does not tell.
    if (this.#previous && node.text.startsWith('--')) {
      this.#previous.cutOff ??= { text: /^[^\s=]*/.exec(node.text)?.[0] ?? '', line: node.line };
    }
    switch (node.type) {
      case 'command':
        return this.#command(node);
      case 'redirected_statement':
        return this.#redirected(node);
      case 'variable_assignment':
        this.#handovers.noteAssignment(node);
        return this.#assigner.assign(node);
      case 'declaration_command':
        this.#handovers.noteAssignment(node);
        return this.#assigner.declare(node);
      case 'unset_command':
        return this.#runOther({ text: 'unset' }, this.#expander.words(children.slice(1)), node);
      case 'expansion':
        return void this.#expander.joined([node]);
      case 'test_command':
      case 'compound_statement':
      case 'arithmetic_expansion':
        if (/^\s*(\$?\(\(|\$\[)/.test(node.text)) this.#expander.arithmetic(node.text);
        else if (node.type === 'compound_statement') return this.#walkAll(children);
        else if (/^\[\[.*\s-(eq|ne|[lg][te]|v)\s/s.test(node.text)) {
          this.#expander.arithmetic(node.text.replaceAll(' = ', ' '));
        }
        return this.#maybe(children);
      case 'function_definition':
        return this.#functions.define(node);
      case 'list':
        return this.#list(node);
      case 'pipeline':
        return this.#pipeline(node);
      case 'for_statement':
      case 'c_style_for_statement':
      case 'while_statement':
        return this.#loop(node);
      case 'if_statement':
        return this.#conditional(node);
      case 'case_item':
        return this.#maybe(children);
      case 'subshell':
      case 'command_substitution':
      case 'process_substitution':
        // The grammar takes some arithmetic for a subshell inside another.
        if (/^\s*\$?\(\(/.test(node.text)) this.#expander.arithmetic(node.text);
        return void this.variables.isolated(() => this.#walkAll(children));
      case 'ERROR':
        return this.#misread(node);
      default:
        return this.#walkAll(children);
    }
  }

  #walk(node: ShellNode): void {
    this.search.budget.spend(1);
    if (node.children.length === 0 && node.type !== 'ERROR') return;
    if ((this.#depth += 1) > DEEPEST_NESTING) throw tooDeep(node.line);
    this.#visit(node);
    this.#depth -= 1;
  }

  #walkAll(nodes: readonly ShellNode[]): void {
    nodes.forEach((node, index) => {
      if (nodes[index + 1]?.type === '&') this.variables.isolated(() => this.#walk(node));
      else this.#walk(node);
    });
  }

  follow(script: Excerpt): void {
    const { root, faults, misreadLine } = parseScript(this.search.parse, script, this.search.budget);
    const { length } = this.found;
    for (const fault of faults) this.faults.push(fault);
    this.#previous = undefined;
    this.#walk(root);
    if (misreadLine === undefined) return;
    if (this.found.length > length || this.search.mention.test(script.text)) {
      throw new Unreadable('the end of this command cannot be told; end it with a semicolon', misreadLine, true);
    }
    // It may be no shell code at all, as in Markdown, so it counts only as code that is not seen.
    this.#ranUnseenCode();
    this.variables.forgetAll();
  }

  /** Follows the functions that nothing was seen to call, which may be called at any point and with anything. */
  finish(): void {
    this.variables.forgetReassigned();
    this.#repeatedly(this.#functions.passOverUncalled());
  }
}
