import type { Attempt } from '../engine/target.ts';
import type { Messages } from '../report/messages.ts';
import { Status } from '../report/run/status-lines.ts';
import { type GrpcSettings, GrpcTarget } from '../targets/grpc/grpc-target.ts';
import { traced } from '../transport/exchange.ts';
import type { Job } from './job.ts';
import { runAttempts } from './run-attempts.ts';

export interface GrpcJob extends Job, GrpcSettings {
  readonly verbose: boolean;
}

export function runCall(job: GrpcJob, messages: Messages): Promise<Attempt | undefined> {
  const notifier = new Status(job, messages, job.quiet);
  const channel = job.verbose ? { ...job.channel, transport: traced(job.channel.transport, notifier) } : job.channel;
  return runAttempts(job, notifier, { make: () => new GrpcTarget({ ...job, channel }, notifier) });
}
