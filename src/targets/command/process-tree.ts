import type { Child, Descriptors } from '../../system/child.ts';
import { STDERR, STDOUT } from '../../system/output.ts';
import { platform } from '../../system/platform.ts';
import { type ProcessInfo, streamOf } from '../../system/procfs.ts';

// The identity is in the name, not the value, so a retryctl inside a retryctl adds a marker and replaces none.
const MARKER_PREFIX = `RETRYCTL_TREE_${process.pid}_`;

const RUN_MARKER = `${MARKER_PREFIX}${process.hrtime.bigint()}_`;
let markersMade = 0;

/** The name of an environment variable that everything a command starts will inherit. */
export const newMarker = (): string => `${RUN_MARKER}${++markersMade}`;

/** A pid can be used again, but not within one clock tick. */
export const identityOf = ({ pid, started }: ProcessInfo): string => `${pid}@${started}`;

let latestList: readonly ProcessInfo[] | undefined;

/** Every process that has not ended. One list serves a turn of the event loop, as many commands may be ending at once. */
export function listProcesses(): readonly ProcessInfo[] {
  if (latestList) return latestList;
  setImmediate(() => (latestList = undefined));
  const all = platform().listProcesses();
  return (latestList = all.filter((info): info is ProcessInfo => info?.isZombie === false));
}

let commandsStarted = 0;
let commandsRunning = 0;

/**
 * All that one command has started. A process group of its own would be simpler to end, but would cut the command
 * off from the terminal.
 */
export class ProcessTree {
  /** retryctl's own process group, as of the last `list`. */
  ownGroup: number | undefined;
  readonly #known = new Set<string>();
  readonly #startedBesideAnother = commandsRunning > 0;
  readonly #number: number;

  constructor(
    readonly command: Child,
    readonly marker: string,
    readonly descriptors: Descriptors,
    /** Aborts when every command is being ended. */
    readonly interrupt: AbortSignal,
  ) {
    this.#number = ++commandsStarted;
    commandsRunning += 1;
    void command.exited.then(() => (commandsRunning -= 1));
    latestList = undefined;
  }

  /** Whether an orphan that has no marker cannot be another command's, or if it makes no difference. */
  #isOwnOrphan({ pid }: ProcessInfo): boolean {
    if (this.interrupt.aborted || (!this.#startedBesideAnother && this.#number === commandsStarted)) return true;
    const ownPipes = [STDOUT, STDERR].map((fd) => this.descriptors.get(fd) ?? fd).filter((fd) => fd > STDERR);
    const pipes = ownPipes.map((fd) => streamOf(process.pid, fd));
    return [STDOUT, STDERR].map((fd) => streamOf(pid, fd)).some((stream) => stream && pipes.includes(stream));
  }

  #belongs(candidate: ProcessInfo): boolean {
    if (this.#known.has(identityOf(candidate))) return true;
    const environment = candidate.environment();
    if (environment.includes(`${this.marker}=`)) return true;
    // An adopted orphan with no marker is ours if it is younger than the command.
    const isOrphan = candidate.parent === process.pid && platform().isAdopted(candidate.pid);
    const isYounger = candidate.started > (this.command.started ?? Infinity) || candidate.pid > this.command.pid;
    return isOrphan && isYounger && !environment.includes(MARKER_PREFIX) && this.#isOwnOrphan(candidate);
  }

  /** The members that are still running. */
  list(): ProcessInfo[] {
    const commandPid = this.command.isRunning ? this.command.pid : undefined;
    const all = listProcesses();
    this.ownGroup = all.find(({ pid }) => pid === process.pid)?.group;
    const recent = all.filter(({ started }) => started >= (this.command.started ?? 0));
    const members = new Set(recent.filter((other) => other.pid === commandPid || this.#belongs(other)));
    for (const member of members) {
      this.#known.add(identityOf(member));
      for (const other of recent) if (other.parent === member.pid) members.add(other);
    }
    return [...members];
  }
}
