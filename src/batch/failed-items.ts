import { constants, copyFileSync, existsSync, renameSync, statSync } from 'node:fs';
import { AtomicFile, linksFrom } from '../system/atomic-file.ts';
import { toBytes } from '../system/bytes.ts';
import { isOpenStream } from '../system/descriptors.ts';
import { openLog } from '../system/files.ts';
import { writeAllSync, writingTo } from '../system/output.ts';
import { chunksOf } from '../system/spool/spool.ts';
import type { Separator } from './item-splitter.ts';
import type { Item } from './item.ts';

const DESTINATION = 'the --failed-items file';

/** The `--failed-items` file. The old one stays as it is until the end, since `cat FILE |` may be reading it. */
export class FailedItems {
  /** Absent for a stream, which gets each item at once. */
  readonly #draft: AtomicFile | undefined;
  #stream: number | undefined;
  #isEmpty = true;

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

  #write(bytes: Buffer): void {
    if (this.#draft) this.#draft.append(bytes);
    else writeAllSync(this.#openStream(), bytes, DESTINATION);
  }

  /** Writes it so that it can be read again. The first needs the input's header. */
  add({ text, source = text }: Item, header: string | undefined): void {
    const { separator } = this;
    if (this.#isEmpty && header !== undefined) this.#write(toBytes(header + separator));
    this.#isEmpty = false;
    if (typeof source === 'string') {
      // A line's last CR is dropped when it is read.
      return this.#write(toBytes(separator === '\n' ? `${source}\n`.replaceAll('\r\n', '\r\r\n') : source + separator));
    }
    for (const chunk of chunksOf(source, 0)) this.#write(chunk);
    this.#write(Buffer.from(separator));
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
      void this.#draft?.commit();
    } finally {
      this.#draft?.close();
    }
  }
}
