import type { Notifier } from '../../common/notifier.ts';
import { formatSize } from '../../common/sizes.ts';
import { reasonOf } from '../errors.ts';
import { type AttemptInput, type HeldBytes, type Input, nameOfDescriptor } from '../input.ts';
import { STDIN } from '../output.ts';
import { PipeReader } from '../pipe-reader.ts';
import { copySharedPipe } from '../start-helper.ts';
import { makeFifo } from './fifo.ts';
import { InputPipe } from './input-pipe.ts';

/** Every pipe takes this much whole or not at all, which keeps the count of what was sent exact. */
const ATOMIC_WRITE = 512;
/** No pipe holds this much unless it is told to, so a command that was sent more has read some. */
const MORE_THAN_A_PIPEFUL = 1 << 17;

/** Gives every attempt the same bytes from a pipe. Without Linux's calls, it has to read ahead of the command. */
export class ReadAheadPipe implements Input {
  #source: PipeReader | undefined;
  #everRead = false;

  constructor(
    readonly fd: number,
    readonly held: HeldBytes,
    readonly notifier: Notifier,
  ) {}

  get isSpent(): boolean {
    return this.held.taken > this.held.size;
  }

  /** Attempts that run at once cannot take turns at the source, so they need it all beforehand. */
  async readToEnd(): Promise<void> {
    const source = (this.#source = new PipeReader(copySharedPipe(this.fd, makeFifo())));
    for (let chunk; !this.isSpent && (chunk = await source.read());) this.held.keep(chunk);
  }

  begin(): AttemptInput {
    const input = new InputPipe();
    const pumping = this.#pump(input)
      .catch((error: unknown) => error)
      .finally(() => input.finish());
    return { fd: input.pipe.read, end: () => this.#end(input, pumping) };
  }

  async #pump(input: InputPipe): Promise<void> {
    let position = 0;
    const send = async (chunk: Buffer): Promise<void> => {
      for (let rest = chunk; rest.length > 0 && !input.stopped;) {
        this.#everRead ||= position > MORE_THAN_A_PIPEFUL;
        const piece = this.#everRead ? rest : rest.subarray(0, ATOMIC_WRITE);
        await input.write(piece);
        position += piece.length;
        rest = rest.subarray(piece.length);
      }
    };

    while (!input.stopped && position < this.held.size) await send(Buffer.from(this.held.read(position)));
    while (!input.stopped) {
      this.#source ??= new PipeReader(copySharedPipe(this.fd, makeFifo()));
      const chunk = await this.#source.read();
      if (!chunk) return;
      this.held.keep(chunk);
      await send(chunk);
    }
  }

  async #end(input: InputPipe, pumping: Promise<unknown>): Promise<void> {
    input.stop();
    this.#source?.stopWaiting();
    const failure = await pumping;
    this.#everRead ||= input.wasRead();
    input.close();
    if (failure) throw new Error(`cannot read ${nameOfDescriptor(this.fd)}: ${reasonOf(failure)}`);
  }

  close(): void {
    const taken = this.held.size + (this.#source?.readNow()?.length ?? 0);
    if (this.fd === STDIN && !this.#everRead && taken > 0) {
      this.notifier.warn(`took ${formatSize(taken)} from stdin that the command never read; -n leaves stdin alone`);
    }
    this.#source?.close();
    this.held.clear();
  }
}
