import { WARM_MEMORY } from './measure.mjs';

const OURS = 'retryctl run --max-retry-attempts 1 --min-backoff 0s --max-buffer 8GiB --';
const THEIRS = '/usr/bin/retry --times 2 --delay 0 --';
const READ_TWICE = "sh -c 'cat >/dev/null; test -e failed || { touch failed; exit 1; }'";

export async function streams(bench) {
  await bench.time('head -c 512M /dev/urandom >data; sync');
  if (await bench.has('/usr/bin/retry', 'Debian')) {
    const both = (script) => [OURS, THEIRS].map((tool) => script.replace('TOOL', tool));
    const compare = (what, script, before = '') =>
      bench.compare(what, ...both(script), { rounds: 9, before: `rm -f out failed; ${before}` });
    await compare("512 MB of held stdout, to a pipe / Debian's retry", 'TOOL cat data | cat');
    await compare('the same, on memory that has just been used', 'TOOL cat data | cat', WARM_MEMORY);
    await compare('the same, after five idle seconds', 'TOOL cat data | cat', 'sleep 5');
    await compare('512 MB, written 4 KB at a time', 'TOOL dd if=data bs=4k | cat');
    await compare('512 MB, to a file', 'TOOL cat data >out');
    await compare("512 MB of stdin, read twice / Debian's retry", `cat data | TOOL ${READ_TWICE}`);
    bench.report(
      "memory of Debian's retry at 512 MB",
      await bench.peakMemory(`MEASURED ${THEIRS} cat data | cat`),
      ' MB',
    );
  }
  await bench.time("seq -f 'INFO the worker has finished batch %.0f' 5000000 >data");
  const [searching, holding] = ["--fail-on-output 'ERROR|timed out' --", '--'].map(
    (end) => `${OURS.replace(/--$/, end)} cat data | cat`,
  );
  await bench.compare('five million held lines, with a pattern / without', searching, holding, { rounds: 5 });
  await bench.time('rm -f data out');
  for (const size of ['512M', '5120M']) {
    const memory = await bench.peakMemory(`head -c ${size} /dev/zero | MEASURED ${OURS} cat | cat`);
    bench.report(`memory with ${size.replace('M', ' MB')} held of both stdin and stdout`, memory, ' MB');
  }
}
