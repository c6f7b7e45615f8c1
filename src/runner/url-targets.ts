// The targets of `wait` that make requests. A wait for ports and files does not load this file.
import type { Nanos } from '../common/duration.ts';
import type { Notifier } from '../common/notifier.ts';
import type { Target } from '../engine/target.ts';
import { NO_RULES } from '../policy/success.ts';
import { Spool } from '../system/spool/spool.ts';
import { held } from '../targets/http/destination.ts';
import type { GrpcAddress, HttpAddress } from '../targets/wait/address.ts';
import type { Transport } from '../transport/exchange.ts';
import { headersNow, type HeaderSource } from '../transport/header-sources.ts';
import { layerHeaders, USER_AGENT } from '../transport/headers.ts';
import type { Header, Request } from '../transport/request.ts';
import { authorizationIn, basicAuthorization } from '../transport/secrets.ts';
import type { BasicJob } from './job.ts';

export interface UrlSettings {
  readonly transport: Transport;
  readonly headers: readonly HeaderSource[];
  /** It wins over a user and password in the URL. */
  readonly user: string | undefined;
  readonly tokenCommand: string | undefined;
  readonly followRedirects: boolean;
  readonly maxRetryAfter: Nanos;
}

/** `deliver` is only for a target that has failed, and shows its last error body. */
export type WaitTarget = Pick<Target, 'attempt'> & Partial<Pick<Target, 'deliver'>>;

const LARGEST_BODY = 1 << 30;
const LARGEST_HEALTH_REPLY = 1 << 20;

export async function urlTarget(
  address: HttpAddress | GrpcAddress,
  job: BasicJob & UrlSettings,
  notifier: Notifier,
  token: readonly HeaderSource[],
): Promise<WaitTarget> {
  const { url } = address;
  const authorization = job.user === undefined ? authorizationIn(url) : basicAuthorization(job.user);
  const credentials: Header[] = authorization ? [['Authorization', authorization]] : [];
  if (address.kind === 'http') {
    const { HttpTarget } = await import('../targets/http/http-target.ts');
    const makeRequest = (): Request => {
      const headers = layerHeaders(
        [USER_AGENT, ['Accept', '*/*']],
        credentials,
        headersNow(job.headers),
        headersNow(token),
      );
      return { url, target: address.target, method: 'GET', headers, body: undefined };
    };
    const settings = { ...job, keepsMethod: false, decode: false, isDownload: false, includesHeads: false };
    return new HttpTarget(settings, { makeRequest, destination: held(new Spool(LARGEST_BODY)), notifier });
  }
  const { checkHealth } = await import('../targets/wait/grpc-health.ts');
  const { metadataOf } = await import('../targets/grpc/metadata.ts');
  const transport: Transport = { ...job.transport, http2: 'required' };
  const channel = { url, transport, maxBuffer: LARGEST_HEALTH_REPLY, plaintextSpelling: 'grpc://' };
  return {
    attempt(_number, abort, deadline) {
      const context = { ...channel, headers: metadataOf(credentials, job.headers, token), abort, deadline };
      return checkHealth(address.service, context, { ...job, success: NO_RULES });
    },
  };
}
