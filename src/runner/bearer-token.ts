import type { Target } from '../engine/target.ts';
import type { Supervision } from '../targets/command/supervise.ts';
import type * as Tokens from '../targets/request/token-command.ts';
import type { HeaderSource } from '../transport/header-sources.ts';

/** What `--token-command` adds to a job's requests. */
export interface BearerToken {
  readonly headers: readonly HeaderSource[];
  readonly guard: <T extends Pick<Target, 'attempt'>>(target: T) => T;
}

/** `timeoutStatus` is the exit status of an attempt whose time runs out while the script runs. */
export function bearerToken(script: string | undefined, supervision: Supervision, timeoutStatus: number): BearerToken {
  if (script === undefined) return { headers: [], guard: (target) => target };
  // Not an import, so that a request without the flag does not load what runs commands.
  const { TokenCommand }: typeof Tokens = require('../targets/request/token-command.ts');
  const command = new TokenCommand(script, supervision, timeoutStatus);
  return { headers: [command], guard: (target) => command.guard(target) };
}
