// The targets of `wait` that make requests. A wait for ports and files does not load this file.
import type { ArgumentsOf } from '../cli/arguments.ts';
import type { WAIT_FLAGS } from '../cli/flags/wait-flags.ts';
import { authorizationFor, checkUser, readHeaderFlags } from '../cli/options/read-headers.ts';
import { readSuccessRules } from '../cli/options/read-success.ts';
import { readTransport, USER_AGENT } from '../cli/options/read-transport.ts';
import { systemClock } from '../common/clock.ts';
import type { Target } from '../engine/target.ts';
import type { Resolved } from '../policy/policy.ts';
import { NO_RULES } from '../policy/success.ts';
import { Status } from '../report/run/status-lines.ts';
import { destinationFor } from '../targets/http/destination.ts';
import type { GrpcAddress, HttpAddress } from '../targets/wait/address.ts';
import { layerHeaders } from '../transport/headers.ts';
import type { Header } from '../transport/request.ts';

export type WaitArguments = ArgumentsOf<typeof WAIT_FLAGS>;
/** `deliver` is only for a target that has failed, and shows its last error body. */
export type WaitTarget = Pick<Target, 'attempt'> & Partial<Pick<Target, 'deliver'>>;

export interface UrlTargets {
  http(address: HttpAddress): Promise<WaitTarget>;
  grpc(address: GrpcAddress): Promise<WaitTarget>;
}

const LARGEST_BODY = 1 << 30;
const LARGEST_HEALTH_REPLY = 1 << 20;

/** Reads the flags that all URLs share, and returns the makers of their targets. */
export async function readUrlTargets(args: WaitArguments, resolved: Resolved): Promise<UrlTargets> {
  const { user, location, maxRetryAfter, quiet } = args.flags;
  const rules = { policy: resolved.policy, maxRetryAfter };
  checkUser(user, args.problems);
  const givenHeaders = await readHeaderFlags(args);
  const headersFor = (url: URL, defaults: readonly Header[]): Header[] => {
    const authorization = authorizationFor(user, url);
    return layerHeaders(
      [USER_AGENT, ...defaults],
      authorization ? [['Authorization', authorization]] : [],
      givenHeaders(),
    );
  };

  return {
    async http({ url, target }) {
      const { HttpTarget } = await import('../targets/http/http-target.ts');
      return new HttpTarget({
        ...rules,
        success: readSuccessRules(args.flags),
        makeRequest: () => ({
          url,
          target,
          method: 'GET',
          headers: headersFor(url, [['Accept', '*/*']]),
          body: undefined,
        }),
        transport: await readTransport(args, url, { http2: 'never' }),
        followRedirects: location,
        keepsMethod: false,
        decode: false,
        destination: destinationFor(undefined, LARGEST_BODY)(),
        isDownload: false,
        includesHeads: false,
        notifier: new Status(resolved, systemClock, quiet),
      });
    },

    async grpc({ url, service }) {
      const { checkHealth } = await import('../targets/wait/grpc-health.ts');
      const { encodeBinaryMetadata, PROTOCOL_HEADERS } = await import('../targets/grpc/metadata.ts');
      const transport = await readTransport(args, url, { http2: 'required' });
      const channel = { url, transport, maxBuffer: LARGEST_HEALTH_REPLY, plaintextSpelling: 'grpc://' };
      return {
        attempt(_number, abort, deadline) {
          const headers = headersFor(url, PROTOCOL_HEADERS).map(encodeBinaryMetadata);
          return checkHealth(service, { ...channel, headers, abort, deadline }, { ...rules, success: NO_RULES });
        },
      };
    },
  };
}
