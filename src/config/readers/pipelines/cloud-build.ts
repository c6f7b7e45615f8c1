import { type Excerpt, joinExcerpts, onLine, replaceIn } from '../../formats/excerpt.ts';
import { placeholder } from '../../formats/shell/shell-word.ts';
import { itemsAt, member, type Tree } from '../../formats/tree.ts';
import { Environment, excerptOf, type Pipeline } from './pipeline.ts';

const SUBSTITUTION = /\$\$|\$([A-Z_][A-Z\d_]*)|\$\{([A-Z_][A-Z\d_]*)([^{}\n]{0,200})\}/g;
const SHELL = /^(\S*\/)?(ba)?sh$/;

class Build {
  readonly #substitutions = new Map<string, string>();
  readonly #options: Tree;

  constructor(
    root: Tree,
    readonly pipeline: Pipeline,
  ) {
    this.#options = member(root, 'options') ?? { key: '', line: 1 };
    for (const { key, text = '' } of member(root, 'substitutions')?.members ?? []) {
      // An empty default is there for a trigger to fill.
      this.#substitutions.set(key, text === '' || text.includes('$') ? placeholder(`$${key}`) : text);
    }
  }

  #substitute(tree: Tree): Excerpt {
    const { budget } = this.pipeline.reader;
    budget.spendOn(tree.text ?? '');
    return replaceIn(excerptOf(tree), SUBSTITUTION, ([all, bare, braced, operator]) => {
      const value = operator ? undefined : this.#substitutions.get(bare ?? braced ?? '');
      return budget.spendOn(all === '$$' ? '$' : (value ?? placeholder(all)));
    });
  }

  #environmentOf(step: Tree): Environment {
    const isMapped =
      (member(step, 'automapSubstitutions') ?? member(this.#options, 'automapSubstitutions'))?.text === 'true';
    // A trigger may bring further substitutions.
    const environment = new Environment(undefined, isMapped);
    for (const [name, value] of isMapped ? this.#substitutions : []) {
      environment.set(name, this.pipeline.reader.budget.spendOn(value));
    }
    for (const owner of [this.#options, step]) {
      for (const item of itemsAt(owner, 'env')) {
        const [, name, value = ''] = /^(\w+)=(.*)/s.exec(this.#substitute(item).text) ?? [];
        if (name) environment.set(name, value);
      }
      for (const { text = '' } of itemsAt(owner, 'secretEnv')) {
        environment.set(this.pipeline.reader.budget.spendOn(text), placeholder(`$${text}`));
      }
    }
    return environment;
  }

  /** Undefined if it is in another language. */
  #scriptOf(step: Tree): Excerpt | undefined {
    const script = member(step, 'script');
    // Nothing is substituted in a script.
    if (script) return /^#!(?!.*\b(ba)?sh\b)/.test(script.text ?? '') ? undefined : excerptOf(script);
    const args = itemsAt(step, 'args').map((item) => this.#substitute(item));
    const entrypoint = member(step, 'entrypoint');
    const implied = /\/gcloud(-slim)?([:@]|$)/.test(member(step, 'name')?.text ?? '') ? 'gcloud' : undefined;
    const program = entrypoint?.text ?? implied;
    const words = [...(program ? [onLine(program, args[0]?.lineAt(0) ?? step.line)] : []), ...args];
    const option = words.findIndex(({ text }) => /^-[a-z]*c[a-z]*$/.test(text));
    if (SHELL.test(words[0]?.text ?? '') && option > 0) return words[option + 1];
    const quoted = words.map(({ text, lineAt }) => onLine(`'${text.replaceAll("'", String.raw`'\''`)}'`, lineAt(0)));
    return joinExcerpts(quoted, ' ');
  }

  read(step: Tree): void {
    const script = this.#scriptOf(step);
    if (!script) return;
    const args = itemsAt(step, 'args').map(({ text }) => text);
    for (const text of [member(step, 'script')?.text, args.join(' '), ...args]) this.pipeline.handled.add(text);
    this.pipeline.run(script, this.#environmentOf(step));
  }
}

export function readCloudBuild(root: Tree, pipeline: Pipeline): void {
  // Other systems' steps have a name too, but it is not an image.
  const isStep = (step: Tree): boolean => /^\S+$/.test(member(step, 'name')?.text ?? '') && !member(step, 'image');
  const steps = itemsAt(root, 'steps');
  if (!steps.every(isStep)) return;
  const build = new Build(root, pipeline);
  for (const step of steps) build.read(step);
}
