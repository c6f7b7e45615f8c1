import { describe, expect } from 'vitest';
import { test } from '../support/sandbox.ts';

const RUN = 'retryctl run -q $QUICK fails 1';

const [LIVE, HELD] = ['try 1\ntry 2\n', 'try 2\n'];

/** Runs $STEP with the variables in its arguments, and with a pipe for each stream, as a CI runner does. */
const RUNNER = String.raw`pipe OUT, TO_OUT; pipe ERR, TO_ERR;
  fork or open STDOUT, ">&TO_OUT" and open STDERR, ">&TO_ERR" and exec "env", @ARGV, "bash", "-c", $ENV{STEP};
  close TO_OUT; print <OUT>`;

describe.concurrent('stdout in a CI job', () => {
  const GITHUB = 'CI=true GITHUB_ACTIONS=true';
  const GITLAB = 'export CI=true GITLAB_CI=true';
  test.for([
    [GITHUB, `${RUN}; exit`, LIVE],
    [GITHUB, `exec ${RUN}`, LIVE],
    [GITHUB, 'sh script; exit', LIVE],
    [GITHUB, `${RUN} | cat`, HELD],
    [GITHUB, `echo "$(${RUN})"`, HELD],
    [GITHUB, `${RUN} >file; cat file`, HELD],
    [GITHUB, 'sh script 2> >(cat) | cat', HELD],
    [GITHUB, `STEP='sh script' perl runner; exit`, HELD],
    [GITHUB, `( (until [ -e gone ]; do sleep 0.01; done; exec ${RUN}) & ) | { touch gone; cat; }`, HELD],
    [GITHUB, `${RUN.replace('-q', '-q --stdout hold')}; exit`, HELD],
    ['CI=true', `${RUN}; exit`, HELD],
    ['', `${GITLAB}; sh script; exit`, LIVE],
    ['', `${GITLAB}; echo "$(sh script)"`, HELD],
    ['', `${GITLAB}; echo "$(sh script 2> >(cat >&2))"`, HELD],
  ])('with %j, %s', async ([variables, step, printed], { box }) => {
    box.write({ runner: RUNNER, script: `${RUN}; exit` });
    expect((await box.bash(`perl runner ${variables}`, { env: { STEP: step } })).stdout).toBe(printed);
  });

  test("is live under GitHub's worker, which has GITHUB_ACTIONS itself", async ({ box }) => {
    box.write({ runner: RUNNER });
    expect((await box.bash(`${GITHUB} perl runner GITHUB_RUN_ID=1`, { env: { STEP: RUN } })).stdout).toBe(LIVE);
  });

  test('is live on the sockets of a runner that is written for Node', async ({ box }) => {
    expect((await box.bash(`${RUN}; exit`, { env: { BUILDKITE: 'true' } })).stdout).toBe(LIVE);
  });

  test.runIf(process.getuid() === 0)(
    'is live in a container, and held under a runner that cannot be read',
    async ({ box }) => {
      box.write({ runner: RUNNER });
      const under = (wrapper) => box.bash(`perl runner ${GITHUB}`, { env: { STEP: `exec ${wrapper} ${RUN}` } });
      expect((await under('unshare --pid --fork --mount-proc')).stdout).toBe(LIVE);
      expect((await under('unshare --user --map-root-user')).stdout).toBe(HELD);
    },
  );

  test.runIf(process.getuid() === 0)("a pod's log is live, and a pipe inside the pod is not", async ({ box }) => {
    const pod = `unshare --pid --fork --mount-proc bash -c '${RUN}; ${RUN} | cat; exit'`;
    expect(await box.prints(`KUBERNETES_SERVICE_HOST=x ${pod}; ${pod}`)).toBe('try 1\ntry 2\ntry 2\ntry 2\ntry 2');
  });
});

describe.concurrent('dropped stdout', () => {
  const onTerminal = async (box, flags, script) =>
    (await box.terminal(`NO_COLOR=1 retryctl run $QUICK ${flags} fails 1 1 '${script}' >out`).done).stdout;

  test('shows its last ten lines on a terminal, as text', async ({ box }) => {
    const shown = await onTerminal(box, '', String.raw`seq 5000; printf "\033[31mred\033[0m \b\n"`);
    const lines = [...Array.from({ length: 9 }, (_, i) => 4992 + i), String.raw`red \u0008`];
    expect(shown).toContain(`stdout, which ends:\r\n${lines.join('\r\n')}\r\n`);
  });

  test('is not shown if it is binary, kept, or unwanted', async ({ box }) => {
    expect(await onTerminal(box, '', String.raw`printf "marker\0"`)).not.toContain('marker');
    expect(await onTerminal(box, '--failed-stdout kept', 'echo marker')).not.toContain('marker');
    expect(await onTerminal(box, '-q', 'echo marker')).toBe('');
  });
});

describe.concurrent('a script', () => {
  test('fails at its first failed line, as the hook does', async ({ box }) => {
    expect(await box.prints(`retryctl run $QUICK --shell $'fails 1 1 true\\necho done'`)).toBe('done');
    await box.bash(`retryctl run $QUICK --events events --before-retry 'false; true' false`);
    expect([box.lines('calls'), box.events()[0].stop]).toEqual([['1', '2'], 'hook-failed']);
  });

  test.for([
    ['seq 1000000 | grep -q 5', 'pipefail'],
    ['my_function', 'export -f'],
  ])('%s gets a word on %s', async ([script, hint], { box }) => {
    expect((await box.retryctl(['run', '--shell', script])).stderr).toContain(hint);
  });
});
