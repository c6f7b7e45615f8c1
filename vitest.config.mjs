import { defineConfig } from 'vitest/config';

async function countCoverage() {
  const { instrument } = await import('./scripts/coverage/instrument.mjs');
  const isSource = (path) => path.startsWith(`${process.cwd()}/src/`);
  return {
    name: 'coverage',
    enforce: 'pre',
    config: () => ({ test: { setupFiles: ['scripts/coverage/in-tests.mjs'] } }),
    transform: (source, path) => (isSource(path) ? { code: instrument(source, path), map: null } : undefined),
  };
}

/** The other tests need Linux's /proc, GNU tools or a pseudo-terminal from util-linux. */
const PORTABLE_TESTS = [
  'test/{policy,rules,engine}/*.test.ts',
  'test/config/!(against-bash).test.ts',
  'test/plan/!(write-out).test.ts',
  'test/cli/{short-form,sources,unchecked,usage}.test.ts',
  'test/requests/{after-success,like-grpcurl,secrets}.test.ts',
  'test/{architecture,fuzz}.test.ts',
];

// No test is judged on speed: the time limit only ends one that hangs.
export default defineConfig({
  plugins: process.env.COVERAGE ? [countCoverage()] : [],
  define: { WASM_FOLDER: JSON.stringify('node_modules') },
  test: {
    include: process.platform === 'linux' ? ['test/**/*.test.ts'] : PORTABLE_TESTS,
    testTimeout: 120_000,
    hookTimeout: 60_000,
    maxConcurrency: 4,
    maxWorkers: 2,
    // Starting a worker and loading the source again for each file would take a fifth of the time.
    isolate: false,
    chaiConfig: { truncateThreshold: 400 },
  },
});
