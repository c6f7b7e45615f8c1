import type { Declaration } from '../declaration.ts';
import { Makefile } from '../formats/make/makefile.ts';
import { Unreadable } from '../formats/unreadable-error.ts';
import { GCLOUD_COMMAND } from '../prefilters.ts';
import type { Context } from '../services/service.ts';
import { Environment, Pipeline } from './pipelines/pipeline.ts';
import { ScriptReader } from './shell.ts';

export async function readMakefile(source: Context): Promise<Declaration[]> {
  const reader = await ScriptReader.of(source);
  const makefile = new Makefile(source.text, reader.budget);
  const { isOpen, values } = makefile.environment();
  const environment = new Environment(undefined, isOpen);
  for (const [name, value] of values) environment.set(name, value);
  const pipeline = new Pipeline(reader);
  for (const script of makefile.scripts()) pipeline.run(script, environment);

  for (const { text, lineAt, variable } of makefile.unfollowed) {
    if (!GCLOUD_COMMAND.test(text) || makefile.variables.wasUsed(variable)) continue;
    const message =
      'a gcloud command outside a recipe is not checked; move it to one, on a line that starts with a tab';
    source.onUnread?.(new Unreadable(message, lineAt(0), true));
  }
  return reader.declarations();
}
