import { describe, expect } from 'vitest';
import { test } from '../support/sandbox.ts';

const RUN = 'retryctl run -q $QUICK';
const EACH = 'retryctl --each -q --delay 1ms -j 3';
const PORTABLE = { RETRYCTL_PORTABLE: '1' };

describe.concurrent.for([
  ['with system calls', {}],
  ['the portable way', PORTABLE],
])('%s', ([, env]) => {
  test.for([
    ['a pipe that a variable names', `CONFIG=<(echo a) ${RUN} fails 1 1 'cat $CONFIG'`, 'a'],
    ['a file, which then moves on', `{ ${RUN} fails 2 1 'read -u3 x; echo $x'; cat <&3; } 3<list`, '1 2 3 4'],
    ['a file and its copy', `${RUN} fails 1 1 'read a; read -u3 b; echo $a $b' <list 3<&0`, '1 2'],
    ['a file that is open twice', `${RUN} fails 1 1 'read a; read -u3 b; echo $a $b' <list 3<list`, '1 1'],
    ['a pipe and its copy', `seq 4 | ${RUN} fails 1 1 'read a; read -u3 b; echo $a $b' 3<&0`, '1 2'],
    ['a file that has been deleted', `{ rm list; ${RUN} fails 1 1 cat; } <list`, '1 2 3 4'],
    ['stdin that is open for writing too', `${RUN} fails 1 1 cat <>list`, '1 2 3 4'],
    ['no file that is open for writing', `${RUN} fails 2 1 'echo $try >&3' 3<>log; cat log`, '1 2 3'],
    ["no pipe of the caller's loop", `while read -u3 x; do ${RUN} fails 1 1 "echo $x"; done 3<<<$'a\\nb'`, 'a b'],
    ['a pipe, under --each', `seq 3 | ${EACH} -- fails 1 1 'wc -l <$4' <(seq 99999)`, '99999 99999 99999'],
    ['a file, under --each', `seq 3 | ${EACH} -- fails 1 1 'wc -l <&3' 3<list`, '4 4 4'],
    ['none of the items, under --each', `seq 2 | ${EACH} -- fails 0 1 'wc -l <&3' 3<&0`, '0 0'],
  ])('every attempt reads %s', async ([, script, printed], { box }) => {
    expect(await box.prints(`seq 4 >list; { ${script}; } | xargs`, { env })).toBe(printed);
  });

  test("a retry does not move back the caller's place in a file", async ({ box }) => {
    const retry = `${RUN} fails 1 1 'echo >begun; until [ -e moved ]; do sleep 0.01; done'`;
    const script = `${retry} & until [ -e begun ]; do sleep 0.01; done; read -u3; touch moved; wait; cat <&3`;
    expect(await box.prints(`seq 3 >list; { ${script}; } 3<list`, { env })).toBe('2\n3');
  });

  test("a lock that the caller holds on an empty file is the command's too", async ({ box }) => {
    expect((await box.bash(`touch lock; exec 9<lock; flock 9; ${RUN} flock -n 9`, { env })).status).toBe(0);
  });
});

describe.concurrent('on Linux', () => {
  test.for([
    [`${RUN} fails 1 1 'cat <&3' 3< <(seq 3)`, '1 2 3'],
    [`${RUN} fails 1 1 'cat <&7' 7<<<secret`, 'secret'],
    [`seq 3 | ${EACH} -- fails 1 1 'head -$4 <&3 | tail -1' 3< <(yes | cat -n)`, '1 y 2 y 3 y'],
    [`mkfifo p; exec 4<>p 3<p; seq 2 >&4; ${RUN} fails 1 1 'read -u3 x; echo $x'`, '2'],
    [`seq 4 >list; { ${RUN} fails 1 1 '((try == 2)) || cat'; cat; } <list`, '1 2 3 4'],
  ])('%s', async ([script, printed], { box }) => {
    expect(await box.prints(`{ ${script}; } | xargs`)).toBe(printed);
  });

  test("a lock that the command takes on a file is the caller's afterwards", async ({ box }) => {
    const script = `echo a >lock; exec 9<lock; ${RUN} flock -n 9; flock -n lock true; echo $?`;
    expect(await box.bash(script)).toMatchObject({ stdout: '1\n', stderr: '' });
  });

  test('a batch stops at a pipe that cannot be held, so that no item gets a part of it', async ({ box }) => {
    const result = await box.bash(`seq 3 | ${EACH} -j 1 --max-buffer 9 --shell 'wc -l <&3' 3< <(seq 99)`);
    expect(result).toMatchObject({ status: 125, stdout: '99\n' });
    expect(result.stderr).toContain('descriptor 3 cannot be replayed');
  });
});

test('the portable way makes no other attempt once a pipe that it cannot replay has been read', async ({ box }) => {
  const result = await box.bash(`retryctl run $QUICK fails 1 1 'cat <&3' 3<<<a`, { env: PORTABLE });
  expect(result).toMatchObject({ status: 1, stdout: 'a\n', stderr: expect.stringContaining('3<&-') });
});
