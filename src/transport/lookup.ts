import type { LookupAddress } from 'node:dns';
import type { LookupFunction } from 'node:net';

const LOOPBACK = [
  { address: '127.0.0.1', family: 4 },
  { address: '::1', family: 6 },
];

const lookUpLoopback: LookupFunction = (_name, { all }, callback) =>
  all ? callback(null, LOOPBACK) : callback(null, '127.0.0.1', 4);

/** As in curl, `localhost` and its subdomains are loopback whatever the resolver says. Others go to Node's. */
export const lookupFor = (host: string): LookupFunction | undefined =>
  /(^|\.)localhost\.?$/.test(host) ? lookUpLoopback : undefined;

const pending = new Map<string, Promise<LookupAddress[]>>();

/** Node's look-up cannot be cancelled, and holds one of a few threads. So attempts share one that has not ended yet. */
export const sharedLookup: LookupFunction = (name, options, callback) => {
  const found =
    pending.get(name) ??
    import('node:dns')
      .then(({ promises }) => promises.lookup(name, { ...options, all: true }))
      .finally(() => pending.delete(name));
  pending.set(name, found);
  found.then(
    (all) => (options.all ? callback(null, all) : callback(null, all[0]?.address ?? '', all[0]?.family)),
    (error: NodeJS.ErrnoException) => callback(error, []),
  );
};

const THREADS = { fewest: 4, most: 128 };

/** A look-up that hangs holds a thread, and look-ups get half of the pool. This must come before the pool's first use. */
export function allowLookupsAtOnce(count: number): void {
  process.env.UV_THREADPOOL_SIZE ??= String(Math.min(Math.max(THREADS.fewest, 2 * count), THREADS.most));
}
