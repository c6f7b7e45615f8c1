import { formatSize } from '../common/sizes.ts';
import { hasSeverity } from '../rules/all-rules.ts';
import { codeOf, reasonOf } from '../system/errors.ts';
import { isFifo, LARGEST_FILE, readFifo, readUpTo } from '../system/files.ts';
import { textOf } from '../system/text.ts';
import type { Declaration, Source } from './declaration.ts';
import { type FileKind, kindByContent, kindByName } from './file-kinds.ts';
import { Unreadable } from './formats/unreadable-error.ts';
import { pasteExplainer } from './pasted.ts';
import { settingsMeantBy } from './services/guess.ts';
import type { Context } from './services/service.ts';

type File = Omit<Source, 'text'>;

const LARGEST_SEARCHED = 128 << 20;
const MOST_POLICIES = 20_000;
const MOST_FINDINGS = 100_000;
const MOST_UNREAD = 20;
const WAIT_FOR_WRITER_MILLISECONDS = 5000;

function bytesOf({ path, isNamed }: File, limit = LARGEST_FILE): Buffer {
  try {
    // A search finds no FIFO.
    const bytes = isNamed && isFifo(path) ? readFifo(path, limit, WAIT_FOR_WRITER_MILLISECONDS) : readUpTo(path, limit);
    if (!bytes) throw new Unreadable('it is a pipe that nothing has written to; check the command that should');
    return bytes;
  } catch (error) {
    if (!codeOf(error)) throw error;
    throw new Unreadable(`cannot read it (${reasonOf(error)}); check the path and its permissions`);
  }
}

/** For a file that is too large to parse, such as a data set. */
function mentionsNothing(file: File, { prefilter }: FileKind): boolean {
  const bytes = bytesOf(file, LARGEST_SEARCHED);
  return bytes.length <= LARGEST_SEARCHED && !prefilter.test(bytes.toString('latin1'));
}

export interface ReadOptions {
  /** Otherwise a file that mentions no policy is not parsed. */
  readonly mustHoldPolicy?: boolean;
  /** Is given the text before it is parsed, since a pipe can be read only once. */
  readonly onText?: (text: string) => void;
  /** Is told of what cannot be read in a file that has other policies. */
  readonly onUnread?: (fault: Unreadable) => void;
}

/** The policies in one file, in order. Throws Unreadable. */
export async function readConfigFile(
  file: File,
  { mustHoldPolicy = file.isNamed, onText, onUnread }: ReadOptions = {},
): Promise<Declaration[]> {
  const bytes = bytesOf(file);
  const text = textOf(bytes);
  const kind = kindByName(file.path) ?? kindByContent(text);
  const isRelevant = mustHoldPolicy || kind.prefilter.test(text);
  onText?.(text);
  if (bytes.length > LARGEST_FILE) {
    if (!isRelevant && !file.isNamed && mentionsNothing(file, kind)) return [];
    throw new Unreadable(
      `larger than ${formatSize(LARGEST_FILE)}, the most that is read; split it up`,
      undefined,
      !isRelevant,
    );
  }
  if (!isRelevant) return [];
  if (text.includes('\0')) throw new Unreadable('not text, or UTF-16 without a byte order mark; save it as UTF-8');

  const explain = pasteExplainer(text);
  const unread = new Map<number | undefined, Unreadable>();
  const context: Context = {
    ...file,
    text,
    settingsMeantBy,
    mustHoldPolicy,
    onUnread: (fault) => void unread.set(fault.line, fault),
  };
  const declarations = await kind.read(context).catch((error: unknown) => {
    throw error instanceof Unreadable
      ? new Unreadable(explain(error.message, error.line), error.line, error.mayBeValid)
      : error;
  });
  if (declarations.length > MOST_POLICIES) {
    throw new Unreadable('it holds over 20,000 policies, the most that is checked; split it up');
  }
  if (declarations.reduce((sum, { findings }) => sum + findings.length, 0) > MOST_FINDINGS) {
    throw new Unreadable('it has over 100,000 findings, the most that is listed; split it up');
  }
  const faults = [...unread.values()].slice(0, MOST_UNREAD);
  const last = declarations.length === 0 ? faults.pop() : undefined;
  for (const fault of faults) onUnread?.(fault);
  if (last) throw last;
  return declarations
    .map((each) => ({
      ...each,
      findings: each.findings.map((finding) =>
        hasSeverity(finding, 'error') ? { ...finding, message: explain(finding.message, finding.line) } : finding,
      ),
    }))
    .toSorted((a, b) => a.line - b.line);
}
