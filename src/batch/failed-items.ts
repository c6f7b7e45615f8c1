import { constants, copyFileSync, existsSync, renameSync, statSync } from 'node:fs';
import { AtomicFile, linksFrom } from '../system/atomic-file.ts';
import { isOpenStream } from '../system/descriptors.ts';
import { openLog } from '../system/files.ts';
import { writeAllSync, writingTo } from '../system/output.ts';
import { bytesToList, type Item, type Separator } from './item-splitter.ts';

const DESTINATION = 'the --failed-items file';

/** The `--failed-items` file. The old one stays as it is until the end, since `cat FILE |` may be reading it. */
export class FailedItems {
  /** Absent for a stream, which gets each item at once. */
  readonly #draft: AtomicFile | undefined;
  #stream: number | undefined;

  constructor(
    readonly path: string,
    readonly separator: Separator,
  ) {
    const isStream =
      linksFrom(path).some(isOpenStream) || statSync(path, { throwIfNoEntry: false })?.isFile() === false;
    this.#draft = isStream ? undefined : new AtomicFile(path);
  }

  #openStream(): number {
    return (this.#stream ??= writingTo(DESTINATION, () => openLog(this.path)));
  }

  add(item: Item): void {
    for (const bytes of bytesToList(item, this.separator)) {
      if (this.#draft) this.#draft.append(bytes);
      else writeAllSync(this.#openStream(), bytes, DESTINATION);
    }
  }

  /** Copies the list that is there, and returns the copy's name. An earlier copy may hold items too, and gets a number. */
  keepOldList(): string | undefined {
    if (!this.#draft || !statSync(this.path, { throwIfNoEntry: false })?.size) return undefined;
    const previous = `${this.path}.previous`;
    let number = 1;
    while (existsSync(`${previous}.${number}`)) number += 1;
    writingTo(DESTINATION, () => {
      if (existsSync(previous)) renameSync(previous, `${previous}.${number}`);
      copyFileSync(this.path, previous, constants.COPYFILE_EXCL);
    });
    return previous;
  }

  commit(): void {
    // A FIFO's reader waits for it to be opened.
    if (!this.#draft) this.#openStream();
    try {
      this.#draft?.commit();
    } finally {
      this.#draft?.close();
    }
  }
}
