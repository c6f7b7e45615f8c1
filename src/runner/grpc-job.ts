import type { Attempt } from '../engine/target.ts';
import type { Messages } from '../report/messages.ts';
import { Status } from '../report/run/status-lines.ts';
import type { Supervision } from '../targets/command/supervise.ts';
import { type GrpcSettings, GrpcTarget } from '../targets/grpc/grpc-target.ts';
import { resultOfStatus } from '../targets/grpc/status.ts';
import { traced } from '../transport/exchange.ts';
import { type BearerToken, bearerToken } from './bearer-token.ts';
import type { Job } from './job.ts';
import { runAttempts } from './run-attempts.ts';

export interface GrpcJob extends Job, GrpcSettings {
  readonly tokenCommand: string | undefined;
  readonly verbose: boolean;
}

export function runCall(job: GrpcJob, messages: Messages): Promise<Attempt | undefined> {
  const notifier = new Status(job, messages, job.quiet);
  const channel = job.verbose ? { ...job.channel, transport: traced(job.channel.transport, notifier) } : job.channel;
  let token: BearerToken | undefined;
  const make = (supervision: Supervision): GrpcTarget => {
    token ??= bearerToken(job.tokenCommand, supervision, resultOfStatus('deadline-exceeded', '').exitStatus);
    return token.guard(new GrpcTarget({ ...job, channel }, notifier, token.headers));
  };
  return runAttempts(job, notifier, { make });
}
