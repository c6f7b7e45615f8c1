import { spawn, type StdioOptions } from 'node:child_process';
import type { Argv, Child, Program } from './child.ts';
import { LinuxChild, LinuxParent } from './linux/linux-child.ts';
import { linux } from './linux/system-calls.ts';

let shared: LinuxParent | undefined;

function linuxParent(): LinuxParent | undefined {
  const native = linux();
  return native ? (shared ??= new LinuxParent(native)) : undefined;
}

/** Rejects with the system's reason if the program cannot start. */
export async function startChild(program: Program): Promise<Child> {
  const parent = linuxParent();
  return parent
    ? new LinuxChild(parent, program)
    : (await import('./portable/portable-child.ts')).PortableChild.start(program);
}

/** Runs work that starts many commands, keeping one witness for them all. */
export async function withOneWitness<T>(work: () => Promise<T>): Promise<T> {
  const witness = linuxParent()?.witness;
  if (!witness) return work();
  witness.isKept = true;
  try {
    return await work();
  } finally {
    witness.isKept = false;
    await witness.remove();
  }
}

/** Whether retryctl started this process itself, as opposed to adopting it. */
export const isOwnChild = (pid: number): boolean => shared?.reaper.isWatching(pid) ?? true;

/** Starts a process that moves bytes for retryctl, out of reach of the terminal's signals. It may outlive retryctl. */
export function startHelper([file, ...args]: Argv, stdio: StdioOptions): { stop(): void } {
  const helper = spawn(file, args, { stdio, detached: true, cwd: '/' });
  helper.on('error', () => {}).unref();
  return { stop: () => void helper.kill() };
}
