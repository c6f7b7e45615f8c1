// Whether stdout is the log of a CI job or a Kubernetes pod, which a person reads, and not a pipe to a program.
import { isFifo, isPipe } from './descriptors.ts';
import { isLinux } from './linux/libc.ts';
import { linux } from './linux/system-calls.ts';
import { STDERR, STDOUT } from './output.ts';
import { hasOpen, processInfo, streamOf } from './process-list.ts';

/**
 * Each is set by one CI system, for a job. The first that is set counts, because GitHub's worker has GITHUB_ACTIONS
 * itself. CI is not among them: scripts pass it to programs whose output they capture.
 */
const JOB_VARIABLES = [
  'GITHUB_RUN_ID',
  'GITHUB_ACTIONS',
  'GITLAB_CI',
  'APPVEYOR',
  'BITBUCKET_COMMIT',
  'BITRISE_IO',
  'BUILDER_OUTPUT',
  'BUILDKITE',
  'CF_BUILD_ID',
  'CIRCLECI',
  'CIRRUS_CI',
  'CODEBUILD_BUILD_ARN',
  'DRONE',
  'GO_PIPELINE_LABEL',
  'HARNESS_BUILD_ID',
  'JENKINS_URL',
  'PROW_JOB_ID',
  'SEMAPHORE',
  'TEAMCITY_VERSION',
  'TF_BUILD',
  'TRAVIS',
  'bamboo_planKey',
];

function shares(pid: number, fd: number): boolean {
  const own = streamOf(process.pid, fd);
  return own !== undefined && streamOf(pid, fd) === own;
}

/** A runner that is written for Node makes a pair of sockets where others make a pipe. */
const readsFrom = (pid: number, fd: number): boolean =>
  isFifo(fd) ? hasOpen(pid, fd, 'reading') : linux()?.makerOfSocket(fd) === pid;

/** The runner is the nearest ancestor that does not write to our stderr. It started the job, so it lacks the variable. */
function isReadByRunner(variable: string): boolean {
  let job = processInfo(process.pid);
  while (job && shares(job.parent, STDERR)) job = processInfo(job.parent);
  if (!job || !shares(job.pid, STDOUT)) return false;
  // The job is a container's, and its runner is outside.
  if (job.parent === 0) return true;
  const { parent } = job;
  const environment = processInfo(parent)?.environment();
  if (!environment || `\0${environment}`.includes(`\0${variable}=`)) return false;
  return readsFrom(parent, STDOUT) && readsFrom(parent, STDERR);
}

export function isStdoutAJobLog(): boolean {
  if (!isLinux || !isPipe(STDOUT) || !isPipe(STDERR)) return false;
  const variable = JOB_VARIABLES.find((name) => process.env[name]);
  if (variable && isReadByRunner(variable)) return true;
  return Boolean(process.env.KUBERNETES_SERVICE_HOST) && shares(1, STDOUT) && shares(1, STDERR);
}
