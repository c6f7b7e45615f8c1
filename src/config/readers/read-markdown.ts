import type { Declaration } from '../declaration.ts';
import { wholeLines } from '../formats/excerpt.ts';
import { codeBlocks, exampleAsScript } from '../formats/markdown.ts';
import { GCLOUD_COMMAND } from '../prefilters.ts';
import type { Context } from '../services/service.ts';
import { ScriptReader } from './shell.ts';
import { notShell } from './unread.ts';

const SHELL_LANGUAGES = /^(|sh|bash|zsh|shell|shell-?session|shell-?script|console|terminal|text)$/i;
const OTHER_SHELLS = /^(powershell|pwsh|ps1?|bat|batch|cmd|fish)$/i;

/** Reads the shell code blocks in order, as someone following the page would run them. */
export async function readMarkdown(source: Context): Promise<Declaration[]> {
  const blocks = codeBlocks(source.text);
  for (const { language, text, firstLine } of blocks) {
    if (OTHER_SHELLS.test(language) && GCLOUD_COMMAND.test(text)) source.onUnread?.(notShell(language, firstLine));
  }
  const reader = await ScriptReader.of(source);
  reader.inShell((shell) => {
    for (const { language, text, firstLine } of blocks) {
      if (SHELL_LANGUAGES.test(language)) shell.follow(wholeLines(exampleAsScript(text), firstLine));
    }
  });
  return reader.declarations();
}
