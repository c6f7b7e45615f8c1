import { isOwnChild } from '../../system/spawn/start.ts';
import { listProcesses, type ProcessInfo } from '../../system/process-list.ts';
import type { Child } from '../../system/spawn/child.ts';

// The identity is in the name, not the value, so a retryctl inside a retryctl adds a marker and replaces none.
const MARKER_PREFIX = `RETRYCTL_TREE_${process.pid}_`;

/** The name of an environment variable that everything a command starts will inherit. */
export const newMarker = (): string => `${MARKER_PREFIX}${process.hrtime.bigint()}`;

/** A pid can be used again, but not within one clock tick. */
export const identityOf = ({ pid, started }: ProcessInfo): string => `${pid}@${started}`;

/**
 * All that one command has started. A process group of its own would be simpler to end, but would cut the command
 * off from the terminal.
 */
export class ProcessTree {
  /** retryctl's own process group, as of the last `list`. */
  ownGroup: number | undefined;
  readonly #known = new Set<string>();

  constructor(
    readonly command: Child,
    readonly marker: string,
  ) {}

  #belongs(candidate: ProcessInfo): boolean {
    if (this.#known.has(identityOf(candidate))) return true;
    const environment = candidate.environment();
    if (environment.includes(`${this.marker}=`)) return true;
    // An adopted orphan with no marker is ours if it is younger than the command.
    const isOrphan = candidate.parent === process.pid && !isOwnChild(candidate.pid);
    const isYounger = candidate.started > (this.command.started ?? Infinity) || candidate.pid > this.command.pid;
    return isOrphan && isYounger && !environment.includes(MARKER_PREFIX);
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
