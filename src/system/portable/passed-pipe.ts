import type { AttemptInput, Input } from '../input.ts';
import { askPerl } from './perl.ts';

const FIONREAD = process.platform === 'linux' ? 0x541b : 0x4004667f;
/** A writer may be waiting to top up a pipe that holds this much. */
const SMALLEST_CAPACITY = 1 << 14;

/** How many bytes wait in a pipe. Undefined if it is full, or empty with more to come: reading may then leave no trace. */
function bytesWaiting(fd: number): number | undefined {
  const count = `ioctl(STDIN, ${FIONREAD}, $n = "\\0" x 4) && unpack("i", $n)`;
  const answer = askPerl(`select($r = "\\1", undef, undef, 0) > 0 ? ${count} : ""`, fd);
  return answer === '' || Number(answer) >= SMALLEST_CAPACITY ? undefined : Number(answer);
}

/**
 * A pipe above stderr that nothing names, on the portable path. Reading ahead could take the lines of the caller's own
 * loop, so it is passed on as it is, and there is another attempt only if it is plain that this one read none of it.
 */
export class PassedPipe implements Input {
  isSpent = false;
  readonly #atFirst: number | undefined;

  constructor(readonly fd: number) {
    this.#atFirst = bytesWaiting(fd);
  }

  begin(): AttemptInput {
    const end = (): void => {
      this.isSpent ||= this.#atFirst === undefined || bytesWaiting(this.fd) !== this.#atFirst;
    };
    return { fd: this.fd, end };
  }
}
