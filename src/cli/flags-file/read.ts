// Reads a flags file as gcloud's: a map of flags, or a list of such maps.
import { BadValue, placeOf, UsageError } from '../../common/problems.ts';
import type { Tree } from '../../config/formats/tree.ts';
import { Unreadable } from '../../config/formats/unreadable-error.ts';
import { treesOf } from '../../config/formats/yaml-or-json.ts';
import { pasteExplainer } from '../../config/pasted.ts';
import { readWhole } from '../../system/files.ts';
import { textOf } from '../../system/text.ts';

const LARGEST_FLAGS_FILE = 1 << 20;

export interface FlagsFile {
  /** Each flag, under its name as written. */
  readonly entries: readonly Tree[];
  /** The whole message for a mistake on this line. */
  readonly describe: (mistake: string, line: number | undefined) => string;
}

function entriesOf(document: Tree): readonly Tree[] {
  return (document.items ?? [document]).flatMap(({ members, text, items, unknown, line }) => {
    if ((text ?? items ?? unknown) === undefined) return members ?? [];
    throw new Unreadable("not a map of flags; write a flag on each line, as in '--tries: 5'", line);
  });
}

/** `subject` names the file, and says who asked for it. */
export async function readFlagsFile(path: string, subject: string): Promise<FlagsFile> {
  let text = '';
  try {
    text = textOf(readWhole(path, LARGEST_FLAGS_FILE));
    // As in gcloud. It is what a failed command leaves, and would turn the retries off unnoticed.
    if (text.trim() === '') throw new BadValue('it is empty; write flags in it, or {} for none');
    if (text.includes('\0')) throw new BadValue('not text, or UTF-16 without a byte order mark; save it as UTF-8');
  } catch (error) {
    throw error instanceof BadValue ? new UsageError([`${subject}: ${error.message}`]) : error;
  }
  const explain = pasteExplainer(text);
  const describe: FlagsFile['describe'] = (mistake, line) => `${placeOf(path, line)}: ${explain(mistake, line)}`;
  try {
    return { entries: [...(await treesOf(path, text))].flatMap(entriesOf), describe };
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    // The parser quotes the text that it stopped at, which may be a secret.
    throw new UsageError([describe(error.message.replace(/^(not valid YAML: .*?): .*/s, '$1'), error.line)]);
  }
}
