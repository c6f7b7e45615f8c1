import type { Notifier } from '../../common/notifier.ts';
import { OneAtATime } from '../../common/one-at-a-time.ts';
import { formatSize } from '../../common/sizes.ts';
import { ReaderLeft } from '../../system/output.ts';
import type { Spool } from '../../system/spool/spool.ts';
import { lastLinesOf } from './dropped-text.ts';

/** What becomes of the held stdout of attempts that are not delivered. */
export class DroppedOutput {
  readonly #writes = new OneAtATime();
  #hasTold = false;
  #failure: unknown;

  constructor(
    /** The `--failed-stdout` file. */
    readonly file: number | undefined,
    /** The end of dropped text is shown on stderr. */
    readonly showsEnding: boolean,
  ) {}

  #tell(spool: Spool, notifier: Notifier): void {
    const dropped = `dropped ${formatSize(spool.size)} of the failed attempt's stdout`;
    const ending = this.showsEnding ? lastLinesOf(spool) : undefined;
    if (ending !== undefined) {
      notifier.note(`${dropped}, which ends:`);
      notifier.quote(ending);
    } else if (!this.#hasTold) {
      this.#hasTold = true;
      notifier.note(`${dropped}; --stdout live shows it, and --failed-stdout FILE keeps it`);
    }
  }

  /** Empties the spool. Resolves to where that attempt's late output should go. */
  async drop(spool: Spool, notifier: Notifier): Promise<number | 'ignore'> {
    const { file } = this;
    if (file !== undefined) {
      await this.#writes
        .run(() => spool.moveTo(file, 'the --failed-stdout file'))
        .catch((error: unknown) => {
          if (!(error instanceof ReaderLeft)) this.#failure ??= error;
        });
    } else if (spool.size > 0) {
      this.#tell(spool, notifier);
    }
    spool.clear();
    return file ?? 'ignore';
  }

  /** A file that cannot be written fails the run at its end, without costing it its result. */
  throwIfFailed(): void {
    if (this.#failure) throw this.#failure;
  }
}
