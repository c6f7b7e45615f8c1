// A Makefile's variables. A function, and whatever else cannot be known, expands to a placeholder.
import { type Excerpt, joinExcerpts, onLine, sliceOf } from '../excerpt.ts';
import type { Budget } from '../shell/shell-budget.ts';
import { placeholder } from '../shell/shell-word.ts';
import { DEEPEST_NESTING } from '../unreadable-error.ts';

interface Variable {
  readonly text: string;
  /** It was set with `:=`. */
  readonly isExpanded: boolean;
  readonly isForgotten?: boolean;
}

/** Where the reference that starts at this `$` ends. */
export function endOfReference(text: string, start: number): number {
  const open = text[start + 1];
  if (open !== '(' && open !== '{') return start + 2;
  const close = open === '(' ? ')' : '}';
  let depth = 0;
  for (let at = start + 1; at < text.length; at += 1) {
    if (text[at] === open) depth += 1;
    else if (text[at] === close && (depth -= 1) === 0) return at + 1;
  }
  return text.length;
}

export class MakeVariables {
  readonly #variables = new Map<string, Variable>();
  readonly #untracked = new Set<string>();
  readonly #expanding = new Set<string>();
  readonly #used = new Set<string | undefined>();
  /** Something that was not followed may have set any variable. */
  #isOpen = false;
  #tracksNothing = false;

  constructor(readonly budget: Budget) {}

  get isOpen(): boolean {
    return this.#isOpen;
  }

  /** Whether its text has been expanded into anything. */
  wasUsed(name: string | undefined): boolean {
    return this.#used.has(name);
  }

  names(): string[] {
    return [...this.#variables.keys(), ...this.#untracked];
  }

  forget(name: string): void {
    this.#variables.set(name, { text: placeholder(`$(${name})`), isExpanded: true, isForgotten: true });
  }

  forgetAll(): void {
    this.#variables.clear();
    this.#isOpen = true;
  }

  /** The variable is unknown, whatever is assigned to it. Without a name, all are. */
  untrack(name?: string): void {
    if (name === undefined) this.#tracksNothing = this.#isOpen = true;
    else this.#untracked.add(name);
  }

  assign(name: string, operator: string, text: string): void {
    const before = this.#variables.get(name);
    if (operator === '?=' && before) return;
    const needsBefore = operator === '?=' || operator === '+=';
    if (operator === '!=' || operator === ':::=' || (needsBefore && !before && this.#isOpen)) return this.forget(name);
    const isExpanded = operator === '+=' ? before?.isExpanded === true : operator.startsWith(':');
    const added = isExpanded ? this.expandText(text) : text;
    const parts = operator === '+=' ? [before?.text, added].filter(Boolean) : [added];
    this.#variables.set(name, { text: this.budget.spendOn(parts.join(' ')), isExpanded });
  }

  valueOf(name: string): string | undefined {
    const variable = this.#tracksNothing || this.#untracked.has(name) ? undefined : this.#variables.get(name);
    if (!variable || this.#expanding.has(name) || this.#expanding.size > DEEPEST_NESTING) return undefined;
    if (!variable.isForgotten) this.#used.add(name);
    if (variable.isExpanded) return variable.text;
    this.#expanding.add(name);
    const value = this.expandText(variable.text);
    this.#expanding.delete(name);
    return value;
  }

  expand(excerpt: Excerpt): Excerpt {
    const text = this.budget.spendOn(excerpt.text);
    const parts: Excerpt[] = [];
    let from = 0;
    for (let at = text.indexOf('$'); at >= 0; at = text.indexOf('$', from)) {
      const [start, end] = [at, endOfReference(text, at)];
      const reference = text.slice(start, end);
      const name = reference.length > 2 ? reference.slice(2, -1) : reference.slice(1);
      const value = reference === '$$' ? '$' : (this.valueOf(name) ?? placeholder(reference));
      parts.push(sliceOf(excerpt, from, start), {
        text: this.budget.spendOn(value),
        lineAt: () => excerpt.lineAt(start),
      });
      from = end;
    }
    return joinExcerpts([...parts, sliceOf(excerpt, from)]);
  }

  expandText(text: string): string {
    return this.expand(onLine(text, 0)).text;
  }
}
