// Whether stdout is the log of a CI job or a Kubernetes pod, which a person reads, and not a pipe to a program.
import { isPipe } from './descriptors.ts';
import { isLinux } from './libc.ts';
import { STDERR, STDOUT } from './output.ts';
import { processInfo, streamOf } from './process-list.ts';

function shares(pid: number, fd: number): boolean {
  const own = streamOf(process.pid, fd);
  return own !== undefined && streamOf(pid, fd) === own;
}

const sharesOutput = (pid: number): boolean => shares(pid, STDOUT) && shares(pid, STDERR);

/** Going up from retryctl, the last process before one that was started without CI. */
function firstProcessOfJob(): number {
  let first = process.pid;
  for (let above = processInfo(process.ppid); above; above = processInfo(above.parent)) {
    if (!/(^|\0)CI=[^\0]/.test(above.environment())) break;
    first = above.pid;
  }
  return first;
}

function isCiLog(): boolean {
  const first = firstProcessOfJob();
  // A script that exports CI and then captures our stdout is no CI runner, which would take stderr too.
  return first === process.pid ? !shares(process.ppid, STDERR) : sharesOutput(first);
}

export function isStdoutAJobLog(): boolean {
  const { CI, KUBERNETES_SERVICE_HOST } = process.env;
  if (!isLinux || !isPipe(STDOUT) || !isPipe(STDERR)) return false;
  return Boolean((CI && isCiLog()) || (KUBERNETES_SERVICE_HOST && sharesOutput(1)));
}
