import { startNginx } from './nginx.mjs';

const ITEMS = 1_000_000;

async function beside(bench) {
  if (await bench.has('nginx', 'Debian')) {
    const nginx = await startNginx(bench);
    await bench.time(`seq -f '${nginx.http1}/small?%g' 50000 >urls`);
    const gets = 'retryctl http --each -j 16 --tries 3 <urls';
    await bench
      .compare('50,000 small GETs with `--results` / to stdout', `${gets} --results out`, `${gets} >bodies`, {
        rounds: 5,
        before: 'rm -f out bodies',
      })
      .finally(() => nginx.stop());
  }
  if (await bench.has('parallel', 'Debian')) {
    const [ours, theirs] = ['retryctl --each -j 2 --results out -- true', 'parallel -j 2 --joblog log true'].map(
      (tool) => `seq 2000 | ${tool}`,
    );
    await bench.compare('2,000 of `true` with `--results` / `parallel --joblog`', ours, theirs, {
      rounds: 3,
      warmsUp: false,
      before: 'rm -f out log',
    });
  }
}

export async function results(bench) {
  await beside(bench);
  const run = 'retryctl --each -q --results out --';
  // The other records are the first one's, for other items.
  const repeat = `awk '{ split($0, p, /"line":1,"item":"row-1"/); for (n = 2; n <= ${ITEMS}; n++) print p[1] "\\"line\\":" n ",\\"item\\":\\"row-" n "\\"" p[2] }'`;
  await bench.time(
    `rm -f out; echo row-1 | ${run} echo; ${repeat} out >more; cat more >>out; seq -f row-%.0f ${ITEMS} >items`,
  );
  const skip = `MEASURED ${run} echo <items; [ $(wc -l <out) = ${ITEMS} ]`;
  bench.report('skipping a million finished items', (await bench.time(skip.replace('MEASURED', ''))) / 1000, 's');
  bench.report('memory for that', await bench.peakMemory(skip), ' MB');
  const large = `echo a | MEASURED ${run} sh -c 'yes | head -c 500M'; [ $(wc -l <out) = 1 ]`;
  await bench.time('rm out more');
  bench.report('memory to record 500 MB of output', await bench.peakMemory(large), ' MB');
  bench.report('memory to skip that record', await bench.peakMemory(large), ' MB');
  await bench.time('rm out');
}
