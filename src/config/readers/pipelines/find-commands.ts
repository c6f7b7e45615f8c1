// The gcloud commands inside a YAML or JSON file.
import type { Declaration } from '../../declaration.ts';
import type { Tree } from '../../formats/tree.ts';
import { Unreadable } from '../../formats/unreadable-error.ts';
import { GCLOUD_COMMAND } from '../../prefilters.ts';
import type { Context } from '../../services/service.ts';
import { ScriptReader } from '../shell.ts';
import { readCloudBuild } from './cloud-build.ts';
import { readGithubWorkflow } from './github-workflow.ts';
import { readGitlabCi } from './gitlab.ts';
import { excerptOf, Pipeline } from './pipeline.ts';

/** Under any other key, such as `description`, a command is only quoted. */
const RUNS_ITS_TEXT =
  /(^|[-_.])(run|commands?|cmds?|args|shell|(ba)?sh|pwsh|powershell|ps1|entrypoint|exec|inline)$|scripts?$/i;

export class PipelineReader {
  static async of(source: Context): Promise<PipelineReader> {
    return new PipelineReader(new Pipeline(await ScriptReader.of(source)));
  }

  constructor(readonly pipeline: Pipeline) {}

  /** A list counts as one command, unless an item is a whole command by itself. */
  #textOf({ text, items }: Tree): string | undefined {
    const { budget } = this.pipeline.reader;
    const isWords = items?.every((item) => !GCLOUD_COMMAND.test(budget.spendOn(item.text ?? '')));
    return text ?? (isWords ? items?.map((item) => item.text).join(' ') : undefined);
  }

  #reportUnread(tree: Tree, isRun: boolean): void {
    const { handled, reader } = this.pipeline;
    const text = isRun ? this.#textOf(tree) : undefined;
    const at = text === undefined || handled.has(text) ? -1 : reader.budget.spendOn(text).search(GCLOUD_COMMAND);
    if (at >= 0) {
      const message = 'a gcloud command in this kind of file is not checked; move it to a shell script';
      reader.source.onUnread?.(new Unreadable(message, excerptOf(tree).lineAt(at), true));
      handled.add(text);
    }
    for (const child of tree.members ?? tree.items ?? []) {
      this.#reportUnread(child, isRun || RUNS_ITS_TEXT.test(child.key));
    }
  }

  read(root: Tree): void {
    for (const read of [readGithubWorkflow, readCloudBuild, readGitlabCi]) read(root, this.pipeline);
    this.#reportUnread(root, false);
  }

  declarations(): Promise<Declaration[]> {
    return this.pipeline.reader.declarations();
  }
}
