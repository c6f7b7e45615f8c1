// Whether stdout is the log of a CI job or a Kubernetes pod, which a person reads, and not a pipe to a program.
import { isFifo, isPipe } from './descriptors.ts';
import { STDERR, STDOUT } from './output.ts';
import { hasOpen, processInfo, streamOf } from './procfs.ts';

/**
 * Each is set by one CI system, for a job. The first that is set counts, because GitHub's worker has GITHUB_ACTIONS
 * itself. CI is not among them: scripts pass it to programs whose output they capture.
 */
const JOB_VARIABLES = `GITHUB_RUN_ID GITHUB_ACTIONS GITLAB_CI APPVEYOR BITBUCKET_COMMIT BITRISE_IO BUILDER_OUTPUT
  BUILDKITE CF_BUILD_ID CIRCLECI CIRRUS_CI CODEBUILD_BUILD_ARN DRONE GO_PIPELINE_LABEL HARNESS_BUILD_ID
  JENKINS_URL PROW_JOB_ID SEMAPHORE TEAMCITY_VERSION TF_BUILD TRAVIS bamboo_planKey`.split(/\s+/);

function shares(pid: number, fd: number): boolean {
  const own = streamOf(process.pid, fd);
  return own !== undefined && streamOf(pid, fd) === own;
}

/** Gives the pid of the process that made a pair of sockets, as a runner that is written for Node does in place of a pipe. */
type MakerOfSocket = (fd: number) => number | undefined;

/** The runner is the nearest ancestor that does not write to our stderr. It started the job, so it lacks the variable. */
function isReadByRunner(variable: string, makerOf: MakerOfSocket): boolean {
  let job = processInfo(process.pid);
  while (job && shares(job.parent, STDERR)) job = processInfo(job.parent);
  if (!job || !shares(job.pid, STDOUT)) return false;
  // The job is a container's, and its runner is outside.
  if (job.parent === 0) return true;
  const { parent } = job;
  const environment = processInfo(parent)?.environment();
  if (!environment || `\0${environment}`.includes(`\0${variable}=`)) return false;
  return [STDOUT, STDERR].every((fd) => (isFifo(fd) ? hasOpen(parent, fd, 'reading') : makerOf(fd) === parent));
}

export function isStdoutAJobLog(makerOf: MakerOfSocket): boolean {
  if (!isPipe(STDOUT) || !isPipe(STDERR)) return false;
  const variable = JOB_VARIABLES.find((name) => process.env[name]);
  if (variable && isReadByRunner(variable, makerOf)) return true;
  return Boolean(process.env.KUBERNETES_SERVICE_HOST) && shares(1, STDOUT) && shares(1, STDERR);
}
