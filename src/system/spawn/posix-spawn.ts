// Starts a process with posix_spawn(3). Unlike child_process, it takes bytes, and can set signals and descriptors.
import { openSync } from 'node:fs';
import { toBytes } from '../bytes.ts';
import { type Libc, systemError } from '../libc.ts';
import type { Linux } from '../linux.ts';
import { type Descriptors, nameOf, type Program, type Variables } from './child.ts';

export interface ProcessState {
  /** Each is `NAME=value`. */
  readonly environment: readonly string[];
  /** These must be ignored in this process too. All others get their default action. */
  readonly ignoredSignals: bigint;
  readonly blockedSignals: bigint;
  readonly openFileLimit: number | undefined;
}

const ENOEXEC = 8;
const RLIMIT_NOFILE = 7;
const POSIX_SPAWN_SETSIGDEF_SETSIGMASK = 0x4 | 0x8;
/** Room for either of posix_spawn's opaque structures. */
const STRUCT_SIZE = 512;
const SIGSET_WORDS = 16;

const POINTER_SIZE = BigUint64Array.BYTES_PER_ELEMENT;

/** A C array of strings: the pointers, a null one, and then the bytes that they point to. `earlier` pointers go first. */
function stringArray(libc: Libc, strings: readonly string[], earlier?: Buffer): Buffer {
  const text = toBytes(`${strings.join('\0')}\0`);
  const offset = earlier?.length ?? 0;
  const start = offset + (strings.length + 1) * POINTER_SIZE;
  const array = Buffer.allocUnsafe(start + text.length).fill(0, offset, start);
  if (earlier) array.set(earlier);
  array.set(text, start);
  const address = libc.addressOf(array);
  for (let index = 0, at = start; index < strings.length; index += 1, at = array.indexOf(0, at) + 1) {
    array.writeBigUInt64LE(address + BigInt(at), offset + index * POINTER_SIZE);
  }
  return array;
}

function signalAttributes(libc: Libc, { ignoredSignals, blockedSignals }: ProcessState): Buffer {
  const setOf = (signals: bigint): BigUint64Array => new BigUint64Array(SIGSET_WORDS).fill(signals, 0, 1);
  const attributes = Buffer.alloc(STRUCT_SIZE);
  libc.call('int posix_spawnattr_init(void *)', attributes);
  libc.call('int posix_spawnattr_setsigdefault(void *, void *)', attributes, setOf(~ignoredSignals));
  libc.call('int posix_spawnattr_setsigmask(void *, void *)', attributes, setOf(blockedSignals));
  libc.call('int posix_spawnattr_setflags(void *, short)', attributes, POSIX_SPAWN_SETSIGDEF_SETSIGMASK);
  return attributes;
}

/** The limits on open files for the child, and for this process, if they differ. */
function fileLimits(libc: Libc, limit: number | undefined): Record<'child' | 'own', BigUint64Array> | undefined {
  const own = new BigUint64Array(2);
  libc.call('int getrlimit(int, void *)', RLIMIT_NOFILE, own);
  return limit === undefined || BigInt(limit) === own[0] ? undefined : { own, child: own.with(0, BigInt(limit)) };
}

/** Starts processes in one state. What they have in common is prepared once. */
export class Spawner {
  readonly #attributes: Buffer;
  readonly #limits: ReturnType<typeof fileLimits>;
  /** The pointers to the variables. It is a view of the buffer that holds them, and so keeps them in place. */
  readonly #environment: Buffer;
  readonly #names: ReadonlySet<string>;
  readonly #actions = Buffer.alloc(STRUCT_SIZE);
  readonly #pid = new Int32Array(1);
  #nullDevice: number | undefined;

  constructor(
    readonly native: Linux,
    readonly state: ProcessState,
  ) {
    this.#attributes = signalAttributes(native.libc, state);
    this.#limits = fileLimits(native.libc, state.openFileLimit);
    this.#environment = stringArray(native.libc, state.environment).subarray(
      0,
      state.environment.length * POINTER_SIZE,
    );
    this.#names = new Set(state.environment.map(nameOf));
  }

  #setActions(descriptors: Descriptors): void {
    const { libc } = this.native;
    libc.call('int posix_spawn_file_actions_init(void *)', this.#actions);
    descriptors.forEach((given, to) => {
      const from = given ?? (this.#nullDevice ??= openSync('/dev/null', 'r+'));
      if (from !== to) libc.call('int posix_spawn_file_actions_adddup2(void *, int, int)', this.#actions, from, to);
    });
  }

  /** posix_spawn cannot set a limit, or undo the close-on-exec that Node sets, so this process changes for a moment. */
  #become(who: 'child' | 'own', descriptors: Descriptors): void {
    if (this.#limits) this.native.libc.call('int setrlimit(int, void *)', RLIMIT_NOFILE, this.#limits[who]);
    descriptors.forEach((from, to) => from === to && this.native.setCloseOnExec(to, who === 'own'));
  }

  #environmentWith(variables: Variables): Buffer {
    const added = Object.keys(variables).map((name) => `${name}=${variables[name]}`);
    const isReplacing = Object.keys(variables).some((name) => this.#names.has(name));
    if (!isReplacing) return stringArray(this.native.libc, added, this.#environment);
    const kept = this.state.environment.filter((entry) => !Object.hasOwn(variables, nameOf(entry)));
    return stringArray(this.native.libc, [...kept, ...added]);
  }

  /** Returns the pid, or throws why the program cannot start. */
  spawn(program: Program): number {
    const { libc } = this.native;
    const { argv, variables, descriptors } = program;
    const [file, words, environment] = [
      toBytes(`${argv[0]}\0`),
      stringArray(libc, argv),
      this.#environmentWith(variables),
    ];
    this.#setActions(descriptors);
    this.#become('child', descriptors);
    const signature = 'int posix_spawnp(void *, void *, void *, void *, void *, void *)';
    const errno = libc.call(signature, this.#pid, file, this.#actions, this.#attributes, words, environment);
    this.#become('own', descriptors);
    libc.call('int posix_spawn_file_actions_destroy(void *)', this.#actions);

    // As in a shell, a script with no #! line is given to sh.
    if (errno === ENOEXEC && argv[0] !== '/bin/sh') {
      return this.spawn({ ...program, argv: ['/bin/sh', '-c', 'exec "$0" "$@"', ...argv] });
    }
    if (errno !== 0) throw systemError(errno);
    return this.#pid[0] ?? 0;
  }
}
