import type { Notifier } from '../../common/notifier.ts';
import type { Argv } from '../../system/child.ts';
import { areSameStream, isFifo, isPipe, isReadableFile, isReadOnly } from '../../system/descriptors.ts';
import { inherited } from '../../system/inherited.ts';
import { type AttemptInput, type Input, nameOfDescriptor } from '../../system/input.ts';
import { STDERR, STDIN, STDOUT } from '../../system/output.ts';
import { platform } from '../../system/platform.ts';
import { FileInput } from './file-input.ts';

export interface InputOptions {
  readonly hasStdin: boolean;
  /** How many attempts may read: just one, one after another, or several at once. */
  readonly readers: 'one' | 'in-turn' | 'at-once';
  readonly maxBuffer: number;
  readonly notifier: Notifier;
}

const NOTHING: Input = { begin: () => ({ fd: null }) };
const unchanged = (fd: number): Input => ({ begin: () => ({ fd }) });

/** A command's stdin, and its descriptors above stderr. */
export class Inputs {
  /** Descriptors that are copies of each other, as after `3<&0`, have one input. */
  constructor(readonly descriptorsOf: ReadonlyMap<Input, readonly number[]>) {}

  /** The most that one attempt holds open: both ends of a pipe, for each input that is not passed on as it is. */
  get filesPerAttempt(): number {
    return 2 * [...this.descriptorsOf.keys()].filter((input) => 'close' in input).length;
  }

  /** Why there can be no other attempt, if an input is the reason. */
  get obstacle(): string | undefined {
    const [fd] = [...this.descriptorsOf].find(([input]) => input.isSpent)?.[1] ?? [];
    if (fd === undefined) return undefined;
    return `${nameOfDescriptor(fd)} cannot be replayed; use a file, or ${fd}<&- if the command does not need it`;
  }

  /** Runs an attempt, giving it what to put on each descriptor. */
  async duringAttempt<T>(attempt: (descriptors: Map<number, number | null>) => Promise<T>): Promise<T> {
    if (this.obstacle) throw new Error(this.obstacle);
    const descriptors = new Map<number, number | null>();
    const begun: AttemptInput[] = [];
    try {
      for (const [input, numbers] of this.descriptorsOf) {
        const own = input.begin();
        begun.push(own);
        for (const number of numbers) descriptors.set(number, own.fd);
      }
      return await attempt(descriptors);
    } finally {
      for (const own of begun) if (own.end) await own.end();
    }
  }

  close(): void {
    for (const input of this.descriptorsOf.keys()) input.close?.();
  }
}

/** What can be written to is no input: a log, or make's jobserver, of which the command has both ends. */
function kindOf(fd: number): 'pipe' | 'file' | undefined {
  const isAlsoOn = (other: number): boolean => other !== fd && areSameStream(fd, other);
  if (isPipe(fd)) {
    const hasOnlyReadingEnds = (): boolean => [fd, ...inherited().descriptors.filter(isAlsoOn)].every(isReadOnly);
    return fd === STDIN || (isFifo(fd) && hasOnlyReadingEnds()) ? 'pipe' : undefined;
  }
  // Programs open a temporary file for reading and writing, and then give it to a command as stdin.
  const isForReading = (): boolean => isReadOnly(fd) || (fd === STDIN && ![STDOUT, STDERR].some(isAlsoOn));
  return isReadableFile(fd) && isForReading() ? 'file' : undefined;
}

async function pipeInput(fd: number, argv: Argv, { maxBuffer, notifier, readers }: InputOptions): Promise<Input> {
  const held = new (await import('./held-input.ts')).HeldInput(fd, maxBuffer, notifier);
  const isMeantForCommand = (): boolean =>
    fd === STDIN || [...argv, ...inherited().environment()].some((word) => word.includes(`/fd/${fd}`));
  return platform().replayPipe(fd, held, { isMeantForCommand, attemptsOverlap: readers === 'at-once', notifier });
}

const areCopies = (a: number, b: number): boolean =>
  areSameStream(a, b) && (isPipe(a) || platform().sharePosition(a, b));

export async function inputsFor(argv: Argv, options: InputOptions): Promise<Inputs> {
  const { hasStdin, readers, notifier } = options;
  const descriptorsOf = new Map<Input, number[]>(hasStdin ? [] : [[NOTHING, [STDIN]]]);
  const replayed: number[][] = [];
  for (const fd of inherited().descriptors.filter((each) => each > STDERR || (each === STDIN && hasStdin))) {
    const kind = readers === 'one' ? undefined : kindOf(fd);
    // Under --each, stdin holds the items, and a command must not take them through a copy of it.
    const isItems = kind && readers === 'at-once' && areCopies(fd, STDIN);
    const copies = kind && replayed.find(([first = fd]) => areCopies(first, fd));
    if (isItems) descriptorsOf.get(NOTHING)?.push(fd);
    else if (copies) copies.push(fd);
    else if (!kind) descriptorsOf.set(unchanged(fd), [fd]);
    else {
      const numbers = [fd];
      const input =
        kind === 'file' ? new FileInput(fd, notifier, readers === 'at-once') : await pipeInput(fd, argv, options);
      descriptorsOf.set(input, numbers);
      replayed.push(numbers);
    }
  }
  return new Inputs(descriptorsOf);
}
