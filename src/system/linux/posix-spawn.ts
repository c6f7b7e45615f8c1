// Starts a process with posix_spawn(3). Unlike child_process, it takes bytes, and can set signals and descriptors.
import { accessSync, constants } from 'node:fs';
import { join } from 'node:path';
import { hasRawBytes, systemPath, toBytes } from '../bytes.ts';
import { type Descriptors, nameOf, type Program, type Variables } from '../child.ts';
import { nullDevice } from '../descriptors.ts';
import { unlessRefused } from '../errors.ts';
import { readUpTo } from '../files.ts';
import type { Inherited } from '../inherited.ts';
import { type CString, type Libc, systemError } from './libc.ts';
import type { SystemCalls } from './system-calls.ts';

/** The signals that it ignores must be ignored in this process too. All others get their default action. */
type ProcessState = Omit<Inherited, 'descriptors'>;

const ENOEXEC = 8;
const POSIX_SPAWN_SETSIGDEF_SETSIGMASK = 0x4 | 0x8;
/** Room for either of posix_spawn's opaque structures. */
const STRUCT_SIZE = 512;
const SIGSET_WORDS = 16;
const MOST_ACTIONS_KEPT = 256;

/** koffi makes a C string of text, and takes bytes as they are. */
const toCString = (text: string): CString => (hasRawBytes(text) ? toBytes(`${text}\0`) : text);

function signalAttributes(libc: Libc, { ignoredSignals, blockedSignals }: ProcessState): Buffer {
  const setOf = (signals: bigint): BigUint64Array => new BigUint64Array(SIGSET_WORDS).fill(signals, 0, 1);
  const attributes = Buffer.alloc(STRUCT_SIZE);
  libc.call('int posix_spawnattr_init(void *)', attributes);
  libc.call('int posix_spawnattr_setsigdefault(void *, void *)', attributes, setOf(~ignoredSignals));
  libc.call('int posix_spawnattr_setsigmask(void *, void *)', attributes, setOf(blockedSignals));
  libc.call('int posix_spawnattr_setflags(void *, short)', attributes, POSIX_SPAWN_SETSIGDEF_SETSIGMASK);
  return attributes;
}

/** As a shell decides it: the first line of the file that PATH leads to holds a NUL. */
function isBinary(command: string): boolean {
  const folders = command.includes('/') ? [''] : (process.env.PATH ?? '').split(':');
  const startOf = (folder: string): Buffer => {
    const path = join(folder, command);
    accessSync(systemPath(path), constants.X_OK);
    return readUpTo(path, 80);
  };
  const start = folders.map((folder) => unlessRefused(() => startOf(folder))).find(Boolean);
  return /^[^\n]*\0/.test(start?.toString('latin1') ?? '');
}

/** The limits on open files for the child, and for this process, if they differ. */
function fileLimits(
  calls: SystemCalls,
  limit: number | undefined,
): Record<'child' | 'own', BigUint64Array> | undefined {
  const own = calls.fileLimits();
  return limit === undefined || BigInt(limit) === own[0] ? undefined : { own, child: own.with(0, BigInt(limit)) };
}

/** Starts processes in one state. What they have in common is prepared once. */
export class Spawner {
  readonly #attributes: Buffer;
  readonly #limits: ReturnType<typeof fileLimits>;
  readonly #environment: readonly CString[];
  readonly #names: readonly string[];
  readonly #actions = new Map<string, Buffer>();
  readonly #pid = new Int32Array(1);

  constructor(
    readonly calls: SystemCalls,
    readonly state: ProcessState,
  ) {
    this.#attributes = signalAttributes(calls.libc, state);
    this.#limits = fileLimits(calls, state.openFileLimit);
    this.#environment = state.environment().map(toCString);
    this.#names = state.environment().map(nameOf);
  }

  /** The same few descriptors come up again and again. */
  #actionsFor(descriptors: Descriptors): Buffer {
    const { libc } = this.calls;
    let key = '';
    descriptors.forEach((from, to) => (key += `${from}>${to} `));
    const known = this.#actions.get(key);
    if (known) return known;
    if (this.#actions.size >= MOST_ACTIONS_KEPT) {
      for (const old of this.#actions.values()) libc.call('int posix_spawn_file_actions_destroy(void *)', old);
      this.#actions.clear();
    }
    const actions = Buffer.alloc(STRUCT_SIZE);
    libc.call('int posix_spawn_file_actions_init(void *)', actions);
    for (const [to, given] of descriptors) {
      const from = given ?? nullDevice();
      if (from !== to) libc.call('int posix_spawn_file_actions_adddup2(void *, int, int)', actions, from, to);
    }
    this.#actions.set(key, actions);
    return actions;
  }

  /** posix_spawn cannot set a limit, or undo the close-on-exec that Node sets, so this process changes for a moment. */
  #switchTo(who: 'child' | 'own', descriptors: Descriptors): void {
    if (this.#limits) this.calls.setFileLimits(this.#limits[who]);
    descriptors.forEach((from, to) => from === to && this.calls.setCloseOnExec(to, who === 'own'));
  }

  #environmentWith(variables: Variables): (CString | null)[] {
    const names = variables.map(nameOf);
    const isReplacing = names.some((name) => this.#names.includes(name));
    const kept = isReplacing
      ? this.#environment.filter((_, index) => !names.includes(this.#names[index] ?? ''))
      : this.#environment;
    return [...kept, ...variables, null];
  }

  /** Returns the pid, or throws why the program cannot start. */
  spawn(program: Program): number {
    const { argv, variables, descriptors } = program;
    const words = [...argv.map(toCString), null];
    const environment = this.#environmentWith(variables);
    const actions = this.#actionsFor(descriptors);
    const spawn = this.calls.libc.bind(
      'int posix_spawnp(void *, const char *, void *, void *, const char **, const char **)',
    );
    this.#switchTo('child', descriptors);
    const errno: number = spawn(this.#pid, words[0], actions, this.#attributes, words, environment);
    this.#switchTo('own', descriptors);

    // As in a shell, a script with no #! line is given to sh.
    if (errno === ENOEXEC && !isBinary(argv[0])) {
      return this.spawn({ ...program, argv: ['/bin/sh', '-c', 'exec "$0" "$@"', ...argv] });
    }
    if (errno !== 0) throw systemError(errno);
    return this.#pid[0] ?? 0;
  }
}
