import { bareNamesIn } from './arithmetic.ts';
import type { ShellNode } from './node.ts';
import type { Budget } from './shell-budget.ts';
import { unknownList, type Word } from './shell-word.ts';
import type { Variables } from './variables.ts';

interface Definition {
  readonly node: ShellNode;
  wasFollowed?: boolean;
  isRunning?: boolean;
  isRecursive?: boolean;
}

/** What a name may stand for. Undefined among them means that it may be something else. */
export type Definitions = ReadonlySet<Definition | undefined>;

export const RUNS_UNSEEN_CODE = /^(source|\.|eval|alias|enable)$/;

/** The functions that a script defines. */
export class Functions {
  readonly #definitions = new Map<ShellNode, Definition>();
  readonly #byName = new Map<string, Set<Definition | undefined>>();

  constructor(
    readonly variables: Variables,
    readonly budget: Budget,
    readonly follow: (body: readonly ShellNode[]) => void,
  ) {}

  get count(): number {
    return this.#definitions.size;
  }

  named(name: string): Definitions | undefined {
    return this.#byName.get(name);
  }

  /** A trap's code can run between any two commands, so what it and its functions name is never known again. */
  untrackNamesIn(code: string): void {
    const names = new Set(bareNamesIn(this.budget.spendOn(code)));
    for (const name of names) {
      if (RUNS_UNSEEN_CODE.test(name)) this.variables.untrack();
      this.variables.untrack(name);
      for (const definition of this.#byName.get(name) ?? []) {
        for (const inner of bareNamesIn(this.budget.spendOn(definition?.node.text ?? ''))) names.add(inner);
      }
    }
  }

  define(node: ShellNode): void {
    const name = node.children.find(({ type }) => type === 'word')?.text ?? '';
    const definition = this.#definitions.get(node) ?? { node };
    this.#definitions.set(node, definition);
    const others = this.variables.isInBranch ? (this.#byName.get(name) ?? new Set([undefined])) : new Set<Definition>();
    this.#byName.set(name, others.add(definition));
    if (!this.variables.isTracked(name)) this.untrackNamesIn(name);
  }

  mayBeUnset(name: string): void {
    this.#byName.get(name)?.add(undefined);
  }

  /** Code that is not seen may have given any of the names a new meaning. */
  mayAllBeReplaced(): void {
    this.budget.spend(this.#byName.size);
    for (const definitions of this.#byName.values()) definitions.add(undefined);
  }

  #enter(definition: Definition, parameters: readonly Word[]): void {
    const { variables } = this;
    if (definition.isRunning) {
      definition.isRecursive = true;
      return variables.forgetAll();
    }
    const { children, text } = definition.node;
    const run = (): void => variables.inFunction(parameters, () => this.follow(children));
    definition.wasFollowed = definition.isRunning = true;
    if (/\breturn\b/.test(this.budget.spendOn(text))) variables.maybe(run);
    else run();
    definition.isRunning = false;
  }

  call(definitions: Definitions, parameters: readonly Word[]): void {
    for (const definition of definitions) {
      if (definition && definitions.size === 1) this.#enter(definition, parameters);
      else if (definition) this.variables.maybe(() => this.#enter(definition, parameters));
    }
  }

  /** Returns one pass over the functions that nothing was seen to call, which may be called with anything. */
  passOverUncalled(): () => void {
    const isOpen = ({ wasFollowed, isRecursive }: Definition): boolean => !wasFollowed || isRecursive === true;
    const open = new Set([...this.#definitions.values()].filter(isOpen));
    return () => {
      for (const definition of open) definition.wasFollowed = false;
      // Callers tend to come after what they call. The definitions inside one are met as it is followed.
      for (const definition of [...this.#definitions.values()].toReversed()) {
        if (!isOpen(definition)) continue;
        open.add(definition);
        this.variables.maybe(() => this.#enter(definition, [unknownList('$@')]));
      }
    };
  }
}
