import { fstatSync, openSync, realpathSync, statSync, unlinkSync } from 'node:fs';
import { BadValue, type Problems, type Written } from '../../common/problems.ts';
import { isOpenStream, isSameFile } from '../../system/descriptors.ts';
import { onUsersFile, unlessRefused } from '../../system/errors.ts';
import { itemLine, type Separator } from '../../system/item-splitter.ts';
import { STDERR, STDIN, STDOUT, writeAllSync, WriteFailure } from '../../system/output.ts';
import { checkWritable, openLog } from '../options/log-file.ts';

const DESTINATION = 'the --failed-items file';

/** A new file takes the place of the old, which `cat FILE |` may still be reading. */
function replace(path: string): number {
  const old = statSync(path, { throwIfNoEntry: false });
  if (isOpenStream(path) || !old?.isFile()) return openLog(path);
  const real = realpathSync(path);
  unlessRefused(() => unlinkSync(real));
  return openSync(real, 'w', old.mode & 0o777);
}

/** The `--failed-items` file. */
export class FailedItems {
  #fd: number | undefined;

  constructor(
    readonly path: string,
    readonly separator: Separator,
  ) {}

  open(): number {
    try {
      return (this.#fd ??= replace(this.path));
    } catch (error) {
      throw new WriteFailure(DESTINATION, error);
    }
  }

  add(items: readonly string[]): void {
    writeAllSync(this.open(), Buffer.concat(items.map((item) => itemLine(item, this.separator))), DESTINATION);
  }
}

/** It changes nothing yet. */
export function readFailedItems(
  flag: Written | undefined,
  separator: Separator,
  problems: Problems,
): FailedItems | undefined {
  return problems.parse(flag, (path) => {
    checkWritable(path);
    const existing = onUsersFile('write', () => statSync(path, { throwIfNoEntry: false }));
    const isOn = (fd: number): boolean =>
      existing?.isCharacterDevice() === false && isSameFile(existing, fstatSync(fd));
    if (isOn(STDIN)) throw new BadValue('it is the input, which would be lost; name another file');
    if (!isOpenStream(path) && existing?.isFile() && [STDOUT, STDERR].some(isOn)) {
      throw new BadValue('the output goes there too; name another file');
    }
    return new FailedItems(path, separator);
  });
}
