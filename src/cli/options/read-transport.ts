// Reads the flags that `http` and `grpc` share.
import { reasonOf } from '../../system/errors.ts';
import { authoritiesFromEnvironment } from '../../transport/authorities.ts';
import type { TlsOptions } from '../../transport/connect.ts';
import type { Transport } from '../../transport/exchange.ts';
import { proxyFor } from '../../transport/proxy.ts';
import type { ArgumentsOf } from '../arguments.ts';
import { CONNECTION_FLAGS } from '../flags/request-flags.ts';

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

/** `urls` are those known to be requested, whose proxies and authorities are checked now. */
export async function readTransport(
  args: ConnectionArguments,
  urls: readonly (URL | undefined)[],
  route: Pick<Transport, 'http2' | 'socketPath'>,
): Promise<Transport> {
  const { connectTimeout, readTimeout } = args.flags;
  const tls = await readTls(args);
  for (const url of urls) if (url && route.socketPath === undefined) args.problems.guard(() => proxyFor(url));
  const usesTls = urls.some((url) => url?.protocol === 'https:');
  if (usesTls && !tls.ca && tls.rejectUnauthorized) args.problems.guard(authoritiesFromEnvironment);
  return { ...route, tls, connectTimeout, readTimeout };
}
