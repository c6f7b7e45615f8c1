import { SHELLS } from './flags/completion-flags.ts';
import { type Subcommand, subcommand, type SubcommandEntry } from './flags/subcommand.ts';

export const SUBCOMMANDS: readonly SubcommandEntry[] = [
  subcommand({
    name: 'plan',
    summary: 'print the timeline that a retry policy gives',
    usage: '[flags]',
    operands: 'none',
    examples: [
      'retryctl plan --max-retry-attempts 5 --min-backoff 10s --max-doublings 3',
      "retryctl plan --cover 20m --schedule '0 * * * *' --format terraform",
      'gcloud scheduler jobs describe JOB | retryctl plan --from -',
      'retryctl plan --tries 8 --delay 1s --multiplier 1.5 --clients 10000',
    ],
    loadFlags: async () => (await import('./flags/plan-flags.ts')).PLAN_FLAGS,
    loadCode: () => import('./commands/plan.ts'),
  }),
  subcommand({
    name: 'run',
    summary: 'run a command, and retry it when it fails',
    usage: '[flags] [--] COMMAND [ARG...]',
    operands: 'command',
    examples: [
      'retryctl --tries 30 --delay 2s -- pg_isready',
      'retryctl --until-output Running --timeout 5m -- kubectl get pod web',
      'ls *.csv | retryctl --each -j 4 --tries 5 -- ./load {}',
      'retryctl run --max-retry-attempts 3 --min-backoff 10s -- ./flaky.sh',
      'retryctl --retry-on-output ECONNRESET -- npm ci',
    ],
    loadFlags: async () => (await import('./flags/run-flags.ts')).RUN_FLAGS,
    loadCode: () => import('./commands/run.ts'),
  }),
  subcommand({
    name: 'http',
    summary: 'send an HTTP request, and retry it when it fails',
    usage: '[flags] URL',
    operands: 'none',
    examples: [
      'retryctl http --tries 5 https://api.example.com/status',
      'retryctl http --until-json status=done --timeout 10m "$URL"',
      'retryctl http --each -j 16 --rate 50 --tries 5 <urls.txt >bodies',
      `retryctl http --tries 3 --json '{"id": 7}' https://example.com/orders`,
      'retryctl http --max-retry-attempts 5 -L -o big.iso https://example.com/big.iso',
      'retryctl http --from job.yaml http://localhost:8080/run',
    ],
    takesCurlFlags: true,
    loadFlags: async () => (await import('./flags/http-flags.ts')).HTTP_FLAGS,
    loadCode: () => import('./commands/http.ts'),
  }),
  subcommand({
    name: 'grpc',
    summary: 'make a unary gRPC call, and retry it when it fails',
    usage: '[flags] HOST:PORT SERVICE/METHOD',
    operands: 'none',
    examples: [
      'retryctl grpc --tries 5 --plaintext localhost:50051 shop.Orders/List',
      `retryctl grpc --proto shop.proto -d '{"id":7}' example.com:443 shop.Orders/Get`,
    ],
    takesSingleDashes: true,
    loadFlags: async () => (await import('./flags/grpc-flags.ts')).GRPC_FLAGS,
    loadCode: () => import('./commands/grpc.ts'),
  }),
  subcommand({
    name: 'wait',
    summary: 'wait until ports, URLs, gRPC servers and files are ready',
    usage: '[flags] TARGET...',
    operands: 'none',
    examples: [
      'retryctl wait db:5432 http://api/health && ./migrate',
      'retryctl wait --timeout 5m grpc://orders:50051 unix:app.sock file:ready',
      'retryctl wait --until-json status=UP https://api.example.com/health',
    ],
    loadFlags: async () => (await import('./flags/wait-flags.ts')).WAIT_FLAGS,
    loadCode: () => import('./commands/wait.ts'),
  }),
  subcommand({
    name: 'check',
    summary: 'find, validate and explain the retry policies in config files',
    usage: '[flags] PATH...',
    operands: 'files',
    notFromDefaultFile: ['profile', 'format', 'verbose'],
    examples: [
      'retryctl check .',
      'retryctl check --strict infra/ deploy.sh',
      "retryctl check --format github --exclude 'examples/**' .",
      'gcloud scheduler jobs list --format=yaml | retryctl check -',
    ],
    loadFlags: async () => (await import('./flags/check-flags.ts')).CHECK_FLAGS,
    loadCode: () => import('./commands/check.ts'),
  }),
  subcommand({
    name: 'completion',
    summary: 'print a completion script for bash, zsh or fish',
    usage: 'SHELL',
    operands: SHELLS,
    examples: [
      'source <(retryctl completion bash)',
      'source <(retryctl completion zsh)',
      'retryctl completion fish | source',
    ],
    loadFlags: () => Promise.resolve({}),
    loadCode: async () => (await import('./commands/completion.ts')).completionOf(await loadSubcommands()),
  }),
];

export const loadSubcommands = (): Promise<Subcommand[]> => Promise.all(SUBCOMMANDS.map((entry) => entry.load()));
