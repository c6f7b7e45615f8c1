// The worst files that we know of for `check`. Each must be checked or refused within 10s and 1 GB.
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const LARGEST = (16 << 20) - 1000;
const USE = 'gcloud tasks queues create q --max-attempts=$N\n';
const JOB = 'name: projects/p/locations/l/jobs/j\nretryConfig: { retryCount: 1 }\n';

/** `part` is a text, or makes one from its number. */
function filled(head, part, tail = '', size = LARGEST) {
  if (typeof part === 'string') return head + part.repeat(size / part.length) + tail;
  const parts = [];
  for (let length = 0; length < size - 200; length += parts.at(-1).length) parts.push(part(parts.length));
  return head + parts.join('') + tail;
}
const times = (count, part) => Array.from({ length: count }, (_, n) => part(n)).join('');
const schedule = (n) => `${n % 60} ${n % 23} ${1 + (n % 29)} * *`;

const FILES = {
  'commands.sh': () => filled('', (n) => USE.replace(' q ', ` q${n} `)),
  'words.sh': () => filled(USE.trim(), ' a'),
  'flags.sh': () => filled(USE.trim(), ' --a', '', 1e6),
  'lines.sh': () => filled(USE, 'a\n'),
  'broken.sh': () => filled(USE, ') ( " '),
  'open.sh': () => filled(USE, '${a:-$('),
  'documents.sh': () => filled(USE, 'cat <<a\n', '', 1e6),
  'comment.sh': () => filled(`${USE}#`, 'a'),
  'calls.sh': () => `f0() { :; }\n${times(60, (n) => `f${n + 1}() { f${n}; f${n}; }\n`)}f60\n${USE}`,
  'loops.sh': () => `${times(60, (n) => `while a; do A${n}=1; `)}${times(60, (n) => `A${59 - n}=2; done; `)}${USE}`,
  'functions.sh': () => filled(USE, (n) => `a && f() { A${n}=1; }; f\n`, '', 1e6),
  'largest.sh': () =>
    times(
      15_000,
      (n) => `gcloud scheduler jobs create http j${n} --schedule '${schedule(n % 2900)}' --max-retry-attempts=5\n`,
    ),
  'largest-blocks.md': () => filled(USE, '```\na\n```\n', '', 3e6),
  'blocks.md': () => filled(USE, '```\na\n```\n'),
  'lines.md': () => filled(USE, '\n'),
  'lists.md': () => filled(USE, '- a\n'),
  'quotes.md': () => filled(USE, '>'),
  'references.md': () => filled(`${USE}\n`, '[a\n'),
  'blank.md': () => filled(`\`\`\`\n${USE}`, ' '),
  'doubling.mk': () => `A0 = a\n${times(60, (n) => `A${n + 1} = $(A${n})$(A${n})\n`)}it:\n\t$(A60) ${USE}`,
  'recipes.mk': () => filled('it:\n', `\t${USE}`),
  'references.mk': () => filled(`it:\n\t${USE}\t`, '$a'),
  'aliases.yaml': () => `${JOB}a0: &a0 1\n${times(60, (n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]\n`)}`,
  'long-aliases.yaml': () =>
    `a: &a\n  name: projects/p/locations/l/jobs/${'a'.repeat(8e6)}\n  retryConfig: { retryCount: 1 }\nb:\n${'- *a\n'.repeat(1e5)}`,
  'script-aliases.yaml': () => `.a: &a ${USE}${times(1e5, (n) => `a${n}: { script: *a }\n`)}`,
  'list.yaml': () => filled(`${JOB}a: [`, '1,', ']'),
  'largest-list.yaml': () => filled(`${JOB}a: [`, '1,', ']', 6.5e5),
  'largest-maps.yaml': () => filled(`${JOB}a: [`, '{},', ']', 6.5e5),
  'largest-errors.yaml': () => filled(`${JOB}a: [`, ',', ']', 4.9e5),
  'largest-jobs.yaml': () =>
    times(20_000, (n) => `---\n${JOB}schedule: ${schedule(n % 2900)}\ntimeZone: Europe/Berlin\n`),
  'keys.yaml': () => filled(JOB, (n) => `a${n}: 1\n`),
  'documents.yaml': () => filled(JOB, '---\na: 1\n'),
  'deep.yaml': () => filled(`${JOB}a: `, '['),
  'errors.yaml': () => filled(JOB, 'a: "b" c\n'),
  'blank.yaml': () => filled(JOB, '\n'),
  'fields.yaml': () => filled('name: projects/p/locations/l/jobs/j\nretryConfig:\n', (n) => `  a${n}: 1\n`, '', 5e6),
  'jobs.yaml': () => times(20_000, (n) => `---\n${JOB}schedule: ${schedule(n)}\ntimeZone: Europe/Berlin\n`),
  'config-maps.yaml': () =>
    filled('kind: ConfigMap\ndata:\n', (n) => `  a${n}: "retry_policy: [${'1,'.repeat(1e5)}]"\n`, '', 16e6),
  'template.yaml': () => filled(JOB, '{{ a }}\n'),
  'jobs.json': () => filled('[', '{"name":"projects/p/locations/l/jobs/j","schedule":"* * * * *"},', ']'),
  'fields.json': () => filled('{"name":"projects/p/locations/l/jobs/j","retryConfig":{', (n) => `"a${n}":1,`, '}}'),
  'blocks.json': () =>
    filled('[', `{"name":"projects/p/locations/l/jobs/j","retryConfig":{${'"retryCoun":1,'.repeat(100)}}},`, ']'),
  'objects.json': () => filled('{"retryConfig":[', '{"a":1},', ']}'),
  'broken.json': () => filled('{"retryConfig":[', '{"a":1} '),
  'spaces.ps1': () => filled('tasks', '\n', USE),
  'no-extension': () => filled('#\n', ' \n', USE),
};

export async function limits(bench) {
  for (const [name, make] of Object.entries(FILES)) {
    writeFileSync(join(bench.cwd, name), make());
    const milliseconds = await bench.time(`env time -qo rss -f %M timeout 20 retryctl check ${name}; echo $? >status`);
    const [kilobytes, status] = ['rss', 'status'].map((file) => Number(readFileSync(join(bench.cwd, file), 'utf8')));
    const megabytes = Math.round((kilobytes * 1024) / 1e6);
    const detail = `${megabytes} MB, exit ${status}${megabytes > 1000 || status > 2 ? ' **missed**' : ''}`;
    bench.report(`\`check ${name}\``, milliseconds / 1000, 's', detail);
    rmSync(join(bench.cwd, name));
  }
}
