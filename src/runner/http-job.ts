import type { Attempt } from '../engine/target.ts';
import type { Messages } from '../report/messages.ts';
import { Status } from '../report/run/status-lines.ts';
import type { IfExists } from '../system/atomic-file.ts';
import { isPlainFile } from '../system/files.ts';
import type { Supervision } from '../targets/command/supervise.ts';
import { destinationAt, type Place } from '../targets/http/destination.ts';
import { type HttpSettings, HttpTarget } from '../targets/http/http-target.ts';
import { requestFor, type RequestTemplate } from '../targets/http/request-template.ts';
import type { Template } from '../targets/placeholders/template.ts';
import { traced } from '../transport/exchange.ts';
import { CURL } from '../transport/failure.ts';
import { type BearerToken, bearerToken } from './bearer-token.ts';
import type { Job } from './job.ts';
import { runAttempts } from './run-attempts.ts';

export interface HttpJob extends Job, HttpSettings {
  readonly request: RequestTemplate;
  readonly tokenCommand: string | undefined;
  readonly verbose: boolean;
  /** Where the body goes. Under `--each`, a download has a place of its own for each item. */
  readonly bodyPlace: Place;
  /** The `-o` of `--each`. */
  readonly itemPaths: Template | undefined;
  readonly ifExists: IfExists;
  readonly headPlace: Place | undefined;
  readonly deliversErrorBody: boolean;
}

export const settingsOf = (job: HttpJob, status: Status): HttpSettings =>
  job.verbose ? { ...job, transport: traced(job.transport, status) } : job;

export async function runRequest(job: HttpJob, messages: Messages): Promise<Attempt | undefined> {
  const { bodyPlace, headPlace, ifExists } = job;
  const notifier = new Status(job, messages, job.quiet);
  const { startRun } = await requestFor(job.request);
  let token: BearerToken | undefined;
  const make = (supervision: Supervision): HttpTarget | undefined => {
    if (ifExists === 'skip' && bodyPlace.kind === 'file' && isPlainFile(bodyPlace.path)) return undefined;
    token ??= bearerToken(job.tokenCommand, supervision, CURL.timeout);
    const target = new HttpTarget(settingsOf(job, notifier), {
      notifier,
      makeRequest: startRun(token.headers),
      destination: destinationAt(bodyPlace, ifExists),
      headDestination: headPlace && destinationAt(headPlace),
      errorDestination: job.deliversErrorBody ? destinationAt(bodyPlace, ifExists) : undefined,
    });
    return token.guard(target);
  };
  return runAttempts(job, notifier, { make });
}
