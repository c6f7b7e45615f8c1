// What to tell the user of how a command ended.
import { formatDuration, type Nanos } from '../../common/duration.ts';
import { quote } from '../../common/problems.ts';
import { EXIT_BROKEN_PIPE } from '../../policy/exit-rules.ts';
import { codeOf, reasonOf } from '../../system/errors.ts';
import { signalName } from '../../system/signal-names.ts';
import type { Description } from '../output/judged.ts';
import type { CannotStart, Termination } from './supervise.ts';

const EXIT_TIMED_OUT = 124;
const EXIT_CANNOT_RUN = 126;
const EXIT_NOT_FOUND = 127;

const BAD_FORMAT = 'not a program for this machine; check that it is whole, and built for this processor';

const SCRIPT_HINTS = new Map([
  [EXIT_NOT_FOUND, 'a command was not found, and a shell function needs export -f'],
  [EXIT_BROKEN_PIPE, 'under pipefail, a reader that stops early, such as head or grep -q, fails its pipeline'],
]);

export function describeFailureToStart({ message: file, cause }: CannotStart): Description {
  const notFound = codeOf(cause) === 'ENOENT';
  const exitStatus = notFound ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
  const lookAt = /[\s|;&]/.test(file)
    ? 'for a shell script, use --shell'
    : 'check its name, PATH and any #! line; a shell function needs export -f and --shell';
  const isTooLong = codeOf(cause) === 'E2BIG';
  const wayOut = isTooLong ? 'pass the data in a file' : 'check that it is an executable file';
  const refusal = codeOf(cause) === 'ENOEXEC' ? BAD_FORMAT : `${reasonOf(cause)}; ${wayOut}`;
  const reason = notFound ? `command not found; ${lookAt}` : refusal;
  const summary = `cannot run ${quote(file)}: ${reason}`;
  return { outcome: String(exitStatus), summary, exitStatus, report: 'summary-only', cannotStart: !isTooLong };
}

export function describeLostOutput({ status }: Termination, refusal: string): Description {
  const summary = `its stdout cannot be held, as ${refusal}`;
  return { outcome: String(status), summary, exitStatus: status || 1, report: 'summary-only' };
}

export function describeTimeout(summary: string): Description {
  return { outcome: 'timeout', summary, exitStatus: EXIT_TIMED_OUT, report: 'always' };
}

export function describeTermination(ended: Termination, isScript: boolean, silentFor: Nanos | undefined): Description {
  const { status, signal, endedBy } = ended;
  if (endedBy === 'deadline') {
    return describeTimeout(silentFor === undefined ? 'out of time' : `no output for ${formatDuration(silentFor)}`);
  }
  const report = endedBy && 'always';
  if (signal) {
    return { outcome: signalName(signal), summary: `killed by ${signalName(signal)}`, exitStatus: status, report };
  }
  const hint = isScript && SCRIPT_HINTS.get(status);
  return { outcome: String(status), summary: `exit ${status}${hint ? `: ${hint}` : ''}`, exitStatus: status, report };
}
