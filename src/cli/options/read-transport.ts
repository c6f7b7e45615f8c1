// Reads the flags that `http` and `grpc` share.
import { version } from '../../../package.json';
import type { Notifier } from '../../common/notifier.ts';
import { reasonOf } from '../../system/errors.ts';
import { authoritiesFromEnvironment } from '../../transport/authorities.ts';
import type { TlsOptions } from '../../transport/connect.ts';
import type { Transport } from '../../transport/exchange.ts';
import { proxyFor } from '../../transport/proxy.ts';
import type { Header } from '../../transport/request.ts';
import type { ArgumentsOf } from '../arguments.ts';
import { CONNECTION_FLAGS } from '../flags/request-flags.ts';

export const USER_AGENT: Header = ['User-Agent', `retryctl/${version}`];

type ConnectionArguments = ArgumentsOf<typeof CONNECTION_FLAGS>;

async function readTls(args: ConnectionArguments): Promise<TlsOptions> {
  const { cacert: ca, cert, key = cert, insecure } = args.flags;
  if (cert) {
    try {
      (await import('node:tls')).createSecureContext({ cert, key });
    } catch (error) {
      args.problems.add(
        `--cert cannot be used (${reasonOf(error)}); give its own key, without a passphrase, with --key`,
      );
    }
  }
  return { ca, cert, key, rejectUnauthorized: !insecure };
}

/** Shows heads as `curl -v` does. */
export function traceTo(notifier: Notifier): Transport['trace'] {
  return (direction, head) => notifier.quote(head.trimEnd().replaceAll(/^|(?<=\n)/g, `${direction} `));
}

/** `url` is the first to be requested, whose proxy and authorities are checked now. */
export async function readTransport(
  args: ConnectionArguments,
  url: URL | undefined,
  route: Pick<Transport, 'http2' | 'socketPath'>,
): Promise<Transport> {
  const { connectTimeout, readTimeout } = args.flags;
  const tls = await readTls(args);
  if (url && route.socketPath === undefined) args.problems.guard(() => proxyFor(url));
  if (url?.protocol === 'https:' && !tls.ca && tls.rejectUnauthorized) args.problems.guard(authoritiesFromEnvironment);
  return { ...route, tls, connectTimeout, readTimeout };
}
