import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { reviewText, summarize } from '../support/configs.ts';

const QUEUE = 'gcloud tasks queues create q';
const USE = `${QUEUE} --max-attempts=$N`;
const UNKNOWN = 'q: ? unresolved';

test.each([
  [`N=4; ${USE}`, 'q: 3'],
  [`export A=2; readonly N="1$A"; ${USE}`, 'q: 11'],
  [`N=1; N+=0; ${USE}; N=7`, 'q: 9'],
  [`: "\${N:=5}"; ${USE}`, 'q: 4'],
  [`A=3; N=\${B:-\${A:-9}}; ${USE}`, 'q: 2'],
  [`A=; N=\${A:-6}; ${USE}`, 'q: 5'],
  [`N=2; (N=9); x=$(N=9); N=9 true; ${USE}`, 'q: 1'],
  [`if true; then N=3; ${USE}; fi`, 'q: 2'],
  [`N=3; A=1 >/dev/null && ${USE}`, 'q: 2'],
  [`N=3; log() { shift; echo "$@"; }; for x in a b; do log info $x; done; ${USE}`, 'q: 2'],
  [`N=3; f() { set -- 1; }; g() { while x; do f 2; done; }; g; ${USE}`, 'q: 2'],
  [`deploy() { local N=3; ${USE}; }`, 'q: 2'],
  [`deploy() { ${USE}; }; N=3; deploy`, 'q: 2'],
  [`FLAGS=(--max-attempts 3); FLAGS+=(--max-doublings 1); ${QUEUE} "\${FLAGS[@]}"`, 'q: 2'],
  [`FLAGS="--location x --max-attempts=3"; NONE=(); ${QUEUE} $FLAGS "\${NONE[@]}"`, 'q: 2'],
  [`${QUEUE} --max-attempts=9 --max-attempts -1 --max-retry-duration=1s`, 'q: 3'],
  [`${QUEUE} --max-att\\\nempts=$'3'`, 'q: 2'],
  [`${QUEUE} 2>/dev/null --max-attempts=3`, 'q: 2'],
  [`true || ${QUEUE} >/dev/null --max-attempts=3`, 'q: 2'],
  [`out=$(sudo /opt/bin/gcloud --project "$P" tasks queues create q --location=$(region) --max-attempts 3)`, 'q: 2'],
  [`"$GCLOUD" tasks queues create "$NAME" --max-attempts 3`, '$NAME: 2'],
  ['gc() { gcloud --project=p "$@"; }; gc tasks queues create q --max-attempts=3', 'q: 2'],
  ['while x; do gcloud tasks queues create $1; done', '$1: 99'],
  [USE, UNKNOWN],
  [`N=$(cat n); ${QUEUE} --max-attempts=\${N:-3}`, UNKNOWN],
  [`N=2; if test -e big; then N=9; fi; ${USE}`, UNKNOWN],
  [`N=2; test -e big && N=9; ${USE}`, UNKNOWN],
  [`N=2; case $1 in big) N=9;; esac; ${USE}`, UNKNOWN],
  [`N=2; while true; do ${USE}; N=9; done`, UNKNOWN],
  [`N=2; for N in 3 4; do ${USE}; done`, UNKNOWN],
  [`N=2; read -r N; ${USE}`, UNKNOWN],
  [`N=2; ((N++)); ${USE}`, UNKNOWN],
  [`N=2; ((N += 3)); ${USE}`, UNKNOWN],
  [`N=2; x=$((--N)); ${USE}`, UNKNOWN],
  [`N=2; unset N; ${USE}`, 'q: ? invalid-value'],
  [`N=22; ${QUEUE} --max-attempts=\${N%2}`, UNKNOWN],
  [`more() { N=9; }; N=2; more; ${USE}`, 'q: 8'],
  [`deploy() { ${USE}; }; N=2; deploy; N=9`, 'q: 1'],
  [`deploy() { ${USE}; }; N=2; N=9`, UNKNOWN],
  [`N=2; source env.sh; ${USE}`, UNKNOWN],
  [`. env.sh; ${QUEUE} --max-attempts=\${N:-3}`, UNKNOWN],
  [`. env.sh; N=3; echo ready; ${USE}`, 'q: 2'],
  [`. lib.sh; N=3; configure; ${USE}`, UNKNOWN],
  [`pick() { N=3; }; . lib.sh; pick; ${USE}`, UNKNOWN],
  [`. lib.sh; pick() { N=3; }; pick; ${USE}`, 'q: 2'],
  [`N=2; eval N=4; ${USE}`, UNKNOWN],
  [`N=2; export $(cat .env); ${USE}`, UNKNOWN],
  [`N=2; ((total += N)); ${USE}`, 'q: 1'],
  [`N=2; declare -n R=N; R=4; ${USE}`, UNKNOWN],
  [`trap 'N=9' ERR; N=2; ${USE}`, UNKNOWN],
  [`trap 'N=9' EXIT; N=2; ${USE}`, 'q: 1'],
  [`A=3; export A=5 N=$A; ${USE}`, 'q: 2'],
  [`N=3; N=9 | cat; N=8 & ${USE}`, 'q: 2'],
  [`f() { local N=9; }; N=3; if x; then f; fi; ${USE}`, 'q: 2'],
  [`f() { N=9; x && return; N=2; }; f; ${USE}`, UNKNOWN],
  [`f() { shift; N=\${2:-6}; ${USE}; }; f a b`, 'q: 5'],
  [`f() { N=$2; ${USE}; }; f $NAME 3`, UNKNOWN],
  [`f() { N=$2; ${USE}; }; f "$NAME" 3`, 'q: 2'],
  [`run() { echo "+ $*"; "$@"; }; run ${QUEUE} --max-attempts=3`, 'q: 2'],
  ['gc() { gcloud "$@" --max-attempts=5; }; gc tasks queues create q --max-attempts=3', 'q: 4'],
  ['x && A="q --max-attempts=3"; gcloud tasks queues create $A', '$A: ? unresolved'],
  ['G="gcloud tasks queues"; $G create q --max-attempts=3', 'q: 2'],
  [`${QUEUE} --max-attempts={{ tries }}`, UNKNOWN],
  [`${QUEUE} --max-attempts=3 \\`, 'q: 2'],
  [`${QUEUE} --max-attempts=3 \\\n`, 'q: 2'],
  // Each of these once differed from bash.
  [`N=4\nN=5 B=$N\nA=1\n{ ${USE}; } | :`, 'q: 4'],
  [`${QUEUE} --max-attempts 5\n\\read A`, 'q: 4'],
  [`N=8\nN=1\\\n2\n${USE}`, 'q: 11'],
  [`N=8; x && E=N=7; ((E)); ${USE}`, UNKNOWN],
  [`N=8; x && N=2 && y >/dev/null | : >/dev/null | :\n${USE}`, UNKNOWN],
  ['gcloud scheduler jobs update http j --clear-attempt-deadline', 'j: ? unknown-flag partial-policy'],
  ['gcloud scheduler jobs update pubsub j --clear-headers', 'j: ? unknown-flag partial-policy pubsub-target'],
  ['gcloud tasks queues update q --clear-routing-override', 'q: 99 partial-policy'],
  [`${QUEUE} --max-attempts=3 "$@"`, UNKNOWN],
  [`${QUEUE} --flags-file=missing.yaml`, UNKNOWN],
  [`${QUEUE} --max-attempts=3 ...`, UNKNOWN],
  [`${QUEUE} --location=a b`, 'q: ? stray-argument'],
  [`${QUEUE} --max-attempts=0`, 'q: 99 zero-is-default'],
  [`gcloud tasks queues update q --clear-max-attempts`, 'q: 99 partial-policy'],
  [`gcloud tasks queues update q --clear-max-attempts --max-attempts=2`, 'q: ? invalid-value partial-policy'],
  [`${QUEUE} --min-backoff=1m`, 'q: ? invalid-value'],
  [`${QUEUE} --max-attempts`, 'q: ? invalid-value'],
  [`${QUEUE}\n  --max-attempts=3`, 'q: ? broken-continuation'],
  [`${QUEUE} \\ \n  --max-attempts=3`, 'q: ? broken-continuation'],
  ['gcloud scheduler jobs create http j --max-retry-attempts=1 --min-backoff=1m --schedule="every 5 minutes"', 'j: 1'],
  [
    'gcloud scheduler jobs create http j --max-retry-attempts=1 --min-backoff=1m --schedule "* * * * *"',
    'j: 1 skipped-runs',
  ],
  ['gcloud scheduler jobs create http j --max-retry-attempts=1 --min-backoff=60', 'j: ? invalid-value'],
  ['gcloud scheduler jobs create pubsub j --max-retry-attempts=1', 'j: 1 pubsub-target'],
  ['gcloud scheduler jobs create pubsub j --attempt-deadline=20s', 'j: ? unknown-flag pubsub-target'],
  ['gcloud scheduler jobs create app-engine j --max-retry-attempts=1 --attempt-deadline=2h', 'j: 1'],
])('%j', async (script, summary) => {
  expect(await summarize('a.sh', script)).toEqual([summary]);
});

test.each([
  `# ${QUEUE}`,
  `echo ${QUEUE}`,
  `echo "${QUEUE}"`,
  `cat <<EOF\n${QUEUE}\nEOF`,
  `${QUEUE} --help`,
  'gcloud tasks queues describe q',
])('%j makes nothing', async (script) => {
  expect(await summarize('a.sh', script)).toEqual([]);
});

test.each([
  [`${QUEUE} --max-retry-attempts=2`, '--max-attempts'],
  ['gcloud scheduler jobs create http j --retry-count=2', '--max-retry-attempts'],
  ['gcloud scheduler jobs create http j --max-backoff-duration=9s', '--max-backoff'],
  ['gcloud scheduler jobs update http j --headers=A=1', '--update-headers'],
  ['gcloud scheduler jobs create http j --max-retry-count=2', '--max-retry-attempts'],
  [`${QUEUE} --max-retry-count=2`, '--max-attempts'],
  ['gcloud scheduler jobs create http j --body=a', '--message-body'],
  ['gcloud scheduler jobs create http j --timezone=UTC', '--time-zone'],
])('%j is told of %s', async (script, flag) => {
  expect((await reviewText('a.sh', script))[0].errors).toMatchObject([
    { message: expect.stringContaining(`did you mean ${flag}?`) },
  ]);
});

test("each of a function's calls is a policy, and can be told from the others", async () => {
  const script = 'add() {\n  gcloud tasks queues create "$1" --max-attempts=$2\n}\nadd a 2\nadd b 3\nadd b 4\nadd a 2';
  const reviews = await reviewText('a.sh', script);
  expect(reviews.map(({ name, line, totals }) => `${name}:${line} ${totals.retries}`)).toEqual([
    'a:2 1',
    'b:2 2',
    'b:6 3',
  ]);
});

test('calls that double each other are refused', async () => {
  const functions = Array.from({ length: 40 }, (_, n) => `f${n + 1}() { f${n}; f${n}; }`);
  await expect(
    summarize('a.sh', [`f0() { : ${'x'.repeat(9999)}; }`, ...functions, 'f40', USE].join('\n')),
  ).rejects.toThrow('too many steps');
});

test('a long chain of && is not deep nesting', async () => {
  expect(await summarize('a.sh', `N=3 && ${'true && '.repeat(999)}${USE}`)).toEqual(['q: 2']);
});

test.each([
  "case $1 in\ntool' '2* | a) exit 2 ;;\nesac",
  'for f in *; do\n  [ "$OP" "$f" ] || continue\ndone',
  'if [ \\( a = b \\) -o \\\n  \\( "$(x)" = c \\) ] &&\n  y; then :; fi',
  "true\n<<\\END\nit's\nEND",
  ": <<=cut\nit's\n=cut",
])('valid bash that the grammar misreads does not hide a later command: %j', async (code) => {
  expect(spawnSync('bash', ['-n', '-c', code]).status).toBe(0);
  expect(await summarize('a.sh', `N=3\n${code}\n${USE}\n`)).toEqual(['q: 2']);
});

test('a fault that runs to the end of the script does not hide a command with lines of its own', async () => {
  const code = 'if x; then\n  cd a && rm $(ls |grep -v ^keep$)\n  rmdir --a $B\nfi';
  expect(await summarize('a.sh', `${code}\n\n${QUEUE} --max-attempts=3\n`)).toEqual(['q: 2']);
});

test.each([`echo "a\n${QUEUE} --max-attempts=3\n`, `if x; then\n${QUEUE} \\\n  --location="x --max-attempts=3\n`])(
  'a command in or across an unclosed quote gets no number: %j',
  async (script) => {
    await expect(reviewText('a.sh', script)).rejects.toThrow('not valid shell');
  },
);

test('Markdown: a block that is no shell code makes earlier variables unknown, and hides nothing', async () => {
  const session = '$ chat with bot\n< Hello there\n< Ask me, please\n<\nthinking ... done\n< Bye.\n<\n done';
  const page = ['N=3', session, `${USE}\ngcloud tasks queues create r --max-attempts=3`];
  expect(await summarize('a.md', page.map((code) => `\`\`\`\n${code}\n\`\`\``).join('\n\n'))).toEqual([
    UNKNOWN,
    'r: 2',
  ]);
});

test('an unclosed quote is an error at its line', async () => {
  await expect(reviewText('a.sh', `true\n\n${QUEUE} --location="x --max-attempts=3\n`)).rejects.toMatchObject({
    line: 3,
  });
});

test('variables that double each other do not fill the memory', async () => {
  expect(await summarize('a.sh', `N=1; A=(1)\n${'N=$N$N; A=("${A[@]}" "${A[@]}")\n'.repeat(80)}${USE}`)).toEqual([
    UNKNOWN,
  ]);
});

test('Markdown: shell blocks count, in order and with their lines, and placeholders are unknown', async () => {
  const page = [
    `Run ${QUEUE} like this:`,
    '```sh\nN=3\n```',
    `> ~~~\n> ${USE}\n> ~~~`,
    `\`\`\`python\n${QUEUE}\n\`\`\``,
    `    gcloud tasks queues create <queue-name> --max-attempts=<count>`,
    `\`\`\`\n${QUEUE} --max-attempts=MAX_ATTEMPTS\n\`\`\``,
  ].join('\n\n');
  expect(await summarize('a.md', page)).toEqual(['q: 2', '${queue_name}: ? unresolved', UNKNOWN]);
  expect((await reviewText('a.md', page)).map(({ line }) => line)).toEqual([8, 15, 18]);
});
