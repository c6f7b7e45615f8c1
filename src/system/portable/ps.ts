import { execFileSync } from 'node:child_process';
import type { ProcessInfo } from '../procfs.ts';

function fromPs(line: string): ProcessInfo | undefined {
  const [pid, parent, group, state, name = ''] = line.trim().split(/\s+/, 5);
  if (!state) return undefined;
  const ids = { pid: Number(pid), parent: Number(parent), group: Number(group) };
  return { ...ids, name, isZombie: state.startsWith('Z'), started: 0, ignoredSignals: 0n, environment: () => line };
}

export function listWithPs(): (ProcessInfo | undefined)[] {
  const columns = 'pid=,ppid=,pgid=,stat=,command=';
  const table = execFileSync('ps', ['axeww', '-o', columns], { encoding: 'latin1', maxBuffer: Infinity });
  return table.split('\n').map(fromPs);
}
