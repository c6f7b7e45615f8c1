import { unknownList, type Word } from './shell-word.ts';

/** A plain variable is an array of one, as it is in bash. Undefined if the script has not set it. */
export type Contents = readonly Word[] | 'unknown' | undefined;

/** The name under which `$1`, `$2` and the rest are kept. */
export const PARAMETERS = '@';

interface State {
  readonly contents: Contents;
  /** It holds only until everything is forgotten, which starts another era. */
  readonly era: number;
}

interface Variable {
  state: State;
  wasReassigned?: boolean;
  /** Its `local` may not have run, so an assignment to it may have reached the variable that it hides. */
  mayBeOuter?: boolean;
}

interface Scope {
  readonly variables: Map<string, Variable>;
  /** How many branches were open when the function was called. */
  readonly branches: number;
}

/** The shell sets these by itself. */
const SET_BY_SHELL =
  /^(_|BASH\w*|S?RANDOM|SECONDS|EPOCH\w+|LINENO|(OLD)?PWD|REPLY|OPT(ARG|IND)|MAPFILE|PIPESTATUS|E?UID|PPID)$/;

function isSame(a: Contents, b: Contents): boolean {
  if (typeof a !== 'object' || typeof b !== 'object') return a === b;
  return a.length === b.length && a.every((word, at) => word.text === b[at]?.text && !word.unknown && !b[at].unknown);
}

/** What a script's variables are certain to hold. The environment is never consulted. */
export class Variables {
  readonly #globals = new Map<string, Variable>();
  readonly #scopes: Scope[] = [];
  /** For each open branch, the variables that it has changed at any point, with their state before it. */
  readonly #branches: Map<Variable, State>[] = [];
  #era = 0;
  #lastEra = 0;
  readonly #untracked = new Set<string>();
  #tracksNothing = false;
  readonly #heldLists = new Set<string>();
  readonly #heldAssignments = new Set<string>();

  constructor() {
    this.set(PARAMETERS, [unknownList('$@')]);
  }

  get isInFunction(): boolean {
    return this.#scopes.length > 0;
  }

  get isInBranch(): boolean {
    return this.#branches.length > 0;
  }

  #local(name: string): Variable | undefined {
    return this.#scopes.findLast(({ variables }) => variables.has(name))?.variables.get(name);
  }

  #find(name: string): Variable {
    const found = this.#local(name) ?? this.#globals.get(name);
    if (found) return found;
    const variable = { state: { contents: undefined, era: 0 } };
    this.#globals.set(name, variable);
    return variable;
  }

  #contentsOf({ contents, era }: State): Contents {
    return era === this.#era ? contents : 'unknown';
  }

  #write(variable: Variable, contents: Contents): void {
    const before = this.#contentsOf(variable.state);
    if (isSame(before, contents)) return;
    const branch = this.#branches.at(-1);
    if (branch && !branch.has(variable)) branch.set(variable, variable.state);
    variable.wasReassigned ||= before !== undefined;
    variable.state = { contents, era: this.#era };
  }

  isLocal(name: string): boolean {
    return this.#local(name) !== undefined;
  }

  isTracked(name: string): boolean {
    return !this.#tracksNothing && !this.#untracked.has(name) && !SET_BY_SHELL.test(name);
  }

  /** Whether it has ever held a flag or several words. */
  hasHeldList(name: string): boolean {
    return this.#heldLists.has(name);
  }

  /** Whether it has ever held text that, as arithmetic, would assign. */
  hasHeldAssignment(name: string): boolean {
    return this.#heldAssignments.has(name);
  }

  get(name: string): Contents {
    return this.isTracked(name) ? this.#contentsOf(this.#find(name).state) : 'unknown';
  }

  set(name: string, contents: Contents): void {
    const words = typeof contents === 'object' ? contents : [];
    if (words.some(({ text, unknown }) => /(^|\s)--/.test(text.slice(0, unknown?.at)))) this.#heldLists.add(name);
    if (words.some(({ text, unknown }) => /=|\+\+|--/.test(text.slice(0, unknown?.at)))) {
      this.#heldAssignments.add(name);
    }
    this.#write(this.#find(name), contents);
  }

  /** Gives a variable the value that the script starts with. */
  inherit(name: string, value: Word): void {
    this.set(name, [value]);
    this.#find(name).wasReassigned = false;
  }

  forget(name: string): void {
    this.set(name, 'unknown');
  }

  forgetAll(): void {
    this.#era = this.#lastEra += 1;
  }

  /** From here on the variable is unknown, whatever is assigned to it. Without a name, all are. */
  untrack(name?: string): void {
    if (name === undefined) this.#tracksNothing = true;
    else this.#untracked.add(name);
  }

  /** Returns whether the variable is sure to be new to this call. */
  declareLocal(name: string): boolean {
    const scope = this.#scopes.at(-1);
    if (!scope || scope.variables.has(name)) return false;
    const mayBeOuter = this.#branches.length > scope.branches;
    if (mayBeOuter) this.forget(name);
    scope.variables.set(name, { state: { contents: 'unknown', era: this.#era }, mayBeOuter });
    return !mayBeOuter;
  }

  inFunction(parameters: readonly Word[], run: () => void): void {
    const variables = new Map<string, Variable>([[PARAMETERS, { state: { contents: parameters, era: this.#era } }]]);
    this.#scopes.push({ variables, branches: this.#branches.length });
    run();
    this.#scopes.pop();
    for (const [name, variable] of variables) {
      // It has ended with the call, so a loop around the call has nothing to learn from its changes.
      this.#branches.at(-1)?.delete(variable);
      if (variable.mayBeOuter) this.forget(name);
    }
  }

  /** Runs code whose assignments do not outlast it. Returns what it changed. */
  isolated(run: () => void): Variable[] | 'everything' {
    const before = new Map<Variable, State>();
    const era = this.#era;
    this.#branches.push(before);
    run();
    this.#branches.pop();
    for (const [variable, state] of before) variable.state = state;
    const hasForgottenAll = this.#era !== era;
    this.#era = era;
    return hasForgottenAll ? 'everything' : [...before.keys()];
  }

  /** Runs code that the script may skip, or leave at any point. Returns whether less is known after it. */
  maybe(run: () => void): boolean {
    const changed = this.isolated(run);
    if (changed === 'everything') this.forgetAll();
    const known = changed === 'everything' ? [] : changed.filter(({ state }) => this.#contentsOf(state) !== 'unknown');
    for (const variable of known) this.#write(variable, 'unknown');
    return changed === 'everything' || known.length > 0;
  }

  /** Runs a loop's body until it changes nothing that it took as known, since a round sees what the last one set. */
  repeatedly(run: () => void): void {
    const era = this.#era;
    const doubts = (): number => this.#untracked.size + Number(this.#tracksNothing);
    for (let isSettled = false; !isSettled;) {
      const [knewNothing, doubtsBefore] = [this.#era !== era, doubts()];
      isSettled = (!this.maybe(run) && doubts() === doubtsBefore) || knewNothing;
    }
  }

  /** For code that could run at any point in the script, and so can rely only on what never changed. */
  forgetReassigned(): void {
    for (const variable of this.#globals.values()) if (variable.wasReassigned) this.#write(variable, 'unknown');
  }
}
