// The flags that `http`, `grpc` and `wait` share.
import { parseDuration, parsePositiveDuration } from '../../common/duration.ts';
import { readPem } from '../../transport/authorities.ts';
import { type Flag, optional, repeated, text, toggle, under, withDefault } from './flag.ts';
import { CONDITION_FLAGS } from './policy-flags.ts';

function pemFile(kind: 'CERTIFICATE' | 'PRIVATE KEY', help: string): Flag<Buffer | undefined> {
  return optional({ value: 'file', help, parse: (path) => readPem(kind, path) });
}

export const REQUEST_RETRY_FLAGS = under('What is retried', {
  ...CONDITION_FLAGS,
  maxRetryAfter: withDefault('5m', {
    value: 'time',
    help: 'the longest wait for a server that asks for one, or is down',
    parse: parseDuration,
  }),
});

export const USER_FLAG = text({ short: '-u', value: 'user:password', help: 'basic authentication' });
export const VERBOSE_FLAG = toggle({
  short: '-v',
  help: "show each attempt's heads on stderr, with credentials masked",
});
export const LOCATION_FLAG = toggle({ short: '-L', help: 'follow redirects' });

export const CONNECTION_FLAGS = {
  header: repeated({
    short: '-H',
    value: 'header',
    help: "'Name: value'; 'Name:' removes one, and @file reads several",
    brief: "send this header: 'Name: value'",
    parse: String,
  }),
  tokenCommand: text({ value: 'script', help: 'prints a bearer token; it runs again after a 401' }),
  insecure: toggle({ short: '-k', help: "do not verify the server's certificate" }),
  cacert: pemFile('CERTIFICATE', 'trust only these authorities (PEM)'),
  cert: pemFile('CERTIFICATE', 'a client certificate (PEM)'),
  key: { ...pemFile('PRIVATE KEY', 'its private key, if not in the same file'), needs: ['cert'] },
  connectTimeout: withDefault('30s', {
    value: 'time',
    help: 'the longest that connecting may take',
    parse: parsePositiveDuration,
  }),
  readTimeout: withDefault('3m', {
    value: 'time',
    help: 'the longest that the server may be silent',
    parse: parsePositiveDuration,
  }),
};
