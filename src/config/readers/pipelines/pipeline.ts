// What the readers of CI files share.
import { type Excerpt, onLine } from '../../formats/excerpt.ts';
import { literalWord } from '../../formats/shell/shell-word.ts';
import type { Tree } from '../../formats/tree.ts';
import { GCLOUD_GROUP } from '../../prefilters.ts';
import type { ScriptReader } from '../shell.ts';

/** Variables by name. What cannot be known in a value is a placeholder. */
export class Environment {
  readonly #values = new Map<string, string>();

  /** `isOpen`: something that cannot be seen may have set any variable, and overridden those of `outer`. */
  constructor(
    readonly outer?: Environment,
    readonly isOpen = false,
  ) {}

  set(name: string, value: string): void {
    this.#values.set(name, value);
  }

  get(name: string): string | undefined {
    return this.#values.get(name) ?? (this.isOpen ? undefined : this.outer?.get(name));
  }

  /** Outermost first. */
  layers(): { readonly isOpen: boolean; readonly values: ReadonlyMap<string, string> }[] {
    const outer = this.isOpen ? [] : (this.outer?.layers() ?? []);
    return [...outer, { isOpen: this.isOpen, values: this.#values }];
  }
}

export const excerptOf = ({ text = '', line, placeText }: Tree): Excerpt => placeText?.() ?? onLine(text, line);

/** One CI file that is being read. */
export class Pipeline {
  /** The texts that have been dealt with. Any other that holds a gcloud command is reported. */
  readonly handled = new Set<string | undefined>();

  constructor(readonly reader: ScriptReader) {}

  /** Follows a script in a shell of its own. */
  run(script: Excerpt, environment: Environment): void {
    const { budget } = this.reader;
    const layers = environment.layers();
    const values = layers.flatMap((layer) => [...layer.values.values()]);
    const texts = [script.text, ...values].map((text) => budget.spendOn(text));
    if (!texts.some((text) => GCLOUD_GROUP.test(text))) return;
    this.reader.inShell((shell) => {
      for (const layer of layers) {
        if (layer.isOpen) shell.variables.forgetAll();
        for (const [name, value] of layer.values) shell.variables.inherit(name, literalWord(value));
      }
      shell.follow(script);
    });
  }
}
