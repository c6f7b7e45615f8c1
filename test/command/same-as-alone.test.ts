import fc from 'fast-check';
import { describe, expect } from 'vitest';
import { FACTOR } from '../support/fuzz-factor.ts';
import { CLOSE_OTHER_DESCRIPTORS, ROOT, test } from '../support/sandbox.ts';

/** The shells that /bin/sh is on Debian, Fedora and Alpine. */
const SHELLS = ['dash', 'bash --posix', 'busybox sh'];
/** All that can be ignored or blocked, but for SIGCHLD, which every shell takes over. */
const SIGNALS = Array.from({ length: 64 }, (_, i) => i + 1).filter((n) => ![9, 17, 19, 32, 33].includes(n));

const quoted = (bytes) => `$'${[...bytes].map((byte) => `\\x${byte.toString(16).padStart(2, '0')}`).join('')}'`;
const rawWord = fc.uint8Array({ min: 1, maxLength: 12 }).map(quoted);
const name = fc.constantFrom('a.b', '12', 'IFS', 'PWD', 'SHLVL', '_fd', 'BASH_FUNC_f%%', 'NODE_DEBUG', `$'\\xe9'`);

const startingState = fc.record({
  shell: fc.constantFrom(...SHELLS),
  ignored: fc.subarray(SIGNALS, { maxLength: 12 }),
  blocked: fc.subarray(SIGNALS, { maxLength: 12 }),
  limits: fc.subarray(['ulimit -Sn 64', 'ulimit -Sc 7', 'ulimit -Ss 9000', 'ulimit -Hn 999', 'umask 027']),
  variables: fc.array(fc.tuple(name, rawWord), { maxLength: 5 }),
  isEnvironmentLarge: fc.boolean(),
  args: fc.array(fc.oneof(rawWord, fc.constantFrom("''", '--env-file', '--', '-e', 'é')), { maxLength: 4 }),
  descriptors: fc.uniqueArray(
    fc.tuple(
      fc.constantFrom(3, 4, 5, 6, 7, 8, 9, 10, 11, 17, 63, 200),
      fc.constantFrom('<data', '<>data', '>>log', '>&1', '>&2', '</dev/null', '<.'),
    ),
    { selector: ([fd]) => fd, maxLength: 8 },
  ),
  stdin: fc.constantFrom('pipe', 'slow pipe', 'socket', 'file', 'file, part read', '/dev/null', 'closed'),
  bytesRead: fc.oneof(fc.nat(100), fc.integer({ min: 0, max: 400_000 })),
});

const DATA = Array.from({ length: 50_000 }, (_, line) => `${line}\n`).join('');
const STDIN = {
  pipe: 'exec < <(cat data)',
  'slow pipe': 'exec < <(head -c 50 data; sleep 0.1; cat data)',
  socket: '',
  file: 'exec <data',
  'file, part read': 'exec <data; read -r line',
  '/dev/null': 'exec </dev/null',
  closed: 'exec </dev/null',
};

function scriptFor(state, wrapper) {
  const options = [
    ...state.ignored.map((signal) => `--ignore-signal=${signal}`),
    ...state.blocked.map((signal) => `--block-signal=${signal}`),
    'PATH="$PATH" NODE_OPTIONS=--bad-option OPTIND=7',
    ...state.variables.map(([key, value]) => `${key}=${value}`),
    state.isEnvironmentLarge ? 'LARGE="$(head -c 110000 data)"' : '',
  ];
  const redirections = state.descriptors.map(([fd, how]) => `exec ${fd}${how};`);
  const command = `env -i ${options.join(' ')} ${wrapper} probe ${state.bytesRead} ${state.args.join(' ')}`;
  return `${CLOSE_OTHER_DESCRIPTORS}; ${STDIN[state.stdin]}
    (${redirections.join(' ')} ${state.limits.map((limit) => `${limit};`).join(' ')} exec ${command} ${state.stdin === 'closed' ? '<&-' : ''})
    echo "exit $?"; grep flags /proc/$$/fdinfo/[012] -h; cksum`;
}

describe.concurrent('a probe reports the same alone and under retryctl, and leaves the same behind', () => {
  test.for(fc.sample(startingState, { seed: 11, numRuns: 90 }).map((state, index) => [index, state]))(
    'state %i',
    async ([, state], { box }) => {
      box.write({ data: DATA });
      const run = (wrapper) => box.start('bash', ['--norc', '-c', scriptFor(state, wrapper)], { input: DATA }).done;
      const alone = await run('');
      expect(alone.stdout).toMatch(/SigIgn.*\nexit 0\n/s);
      expect(await run(`${state.shell} ${ROOT}/bin/retryctl.js run -q $QUICK --`)).toEqual(alone);
    },
  );
});

/** How to open each kind of input on descriptor N. */
const OPENERS = {
  file: 'exec N<data',
  'deleted file': 'cp data goneN; exec N<goneN; rm goneN',
  pipe: 'exec N< <(cat data)',
  'slow pipe': 'exec N< <(head -c 50 data; sleep 0.05; cat data)',
  FIFO: 'mkfifo fifoN; cat data >fifoN & exec N<fifoN; rm fifoN',
  'here-string': 'exec N<<<"$(head -c 999 data)"',
  'copy of stdin': 'exec N<&0',
};
const amount = fc.oneof(fc.nat(100), fc.integer({ min: 0, max: 200_000 }), fc.constant(999_999));
const inputStates = fc.uniqueArray(
  fc.record({
    fd: fc.constantFrom(0, 3, 4, 7, 9, 12, 40),
    kind: fc.constantFrom(...Object.keys(OPENERS)),
    readBefore: fc.constantFrom(0, 0, 7, 70_000),
    read: amount,
    firstShare: fc.constantFrom(0, 0.5, 1, 1),
  }),
  { selector: ({ fd }) => fd, minLength: 1, maxLength: 4 },
);

/** The first attempt reads no more than the second, since nothing can be put back into a pipe. */
function readingScript(inputs, wrapper) {
  const each = (line) =>
    inputs
      .toSorted((a, b) => a.fd - b.fd)
      .map(line)
      .join('\n');
  const reads = each(
    ({ fd, read, firstShare }) => `head -c $((try == 1 ? ${Math.floor(read * firstShare)} : ${read})) <&${fd} | cksum`,
  );
  return `${each(({ fd, kind }) => OPENERS[kind].replaceAll('N', fd))}
    ${each(({ fd, readBefore }) => `head -c ${readBefore} <&${fd} >/dev/null`)}
    ${wrapper} fails 1 1 '${reads}'; echo "exit $?"
    ${each(({ fd }) => `cksum <&${fd}`)}`;
}

describe.concurrent('a probe that fails once leaves the same stdout and the same rest of each input', () => {
  test.for(fc.sample(inputStates, { seed: 21, numRuns: 50 * FACTOR }).map((inputs, index) => [index, inputs]))(
    'state %i',
    async ([, inputs], { box }) => {
      box.write({ data: DATA });
      const alone = await box.bash(readingScript(inputs, 'RETRYCTL_ATTEMPT=2'));
      expect(alone).toMatchObject({ stdout: expect.stringContaining('exit 0\n'), stderr: '' });
      expect(await box.bash(readingScript(inputs, 'retryctl run -q $QUICK'))).toEqual(alone);
      expect(box.lines('calls')).toEqual(['2', '1', '2']);
    },
  );
});
