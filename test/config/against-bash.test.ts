import { expect } from 'vitest';
import { Unreadable } from '../../src/config/formats/unreadable-error.ts';
import { readShell } from '../../src/config/readers/shell.ts';
import { settingsMeantBy } from '../../src/config/services/guess.ts';
import { randomScripts } from '../support/random-scripts.ts';
import { test } from '../support/sandbox.ts';
import { FACTOR } from '../support/fuzz-factor.ts';

const SEEDS = Array.from({ length: FACTOR }, (_, index) => FACTOR * 1000 + index);
const FILES = {
  'env.sh': 'N=101\nsourced() { A=102; }\n',
  lines: 'a\nb\n',
  // The scripts get no PATH, so this is the only gcloud.
  'start.sh': 'PATH=/nonexistent\ngcloud() { local IFS="|"; echo "$0|$*" >&9; }\n',
};

/** Undefined if the script is refused. */
async function readingsOf(text) {
  try {
    return await readShell({ path: '-', text, isNamed: true, settingsMeantBy });
  } catch (error) {
    if (error instanceof Unreadable) return undefined;
    throw error;
  }
}

test.for(SEEDS)(
  'a number that is read from a random script is the one that bash gives: seed %i',
  async (seed, { box }) => {
    const scripts = randomScripts(seed, 150);
    box.write({ ...FILES, ...Object.fromEntries(scripts.map((text, index) => [`${index}.run`, text])) });
    await box.bash(`for file in *.run; do for C in 0 1; do
    (ulimit -t 2; C=$C BASH_ENV=./start.sh exec bash $file </dev/null &>/dev/null)
  done; done 9>calls; true`);
    const readings = await Promise.all(scripts.map(readingsOf));
    const counts = { same: 0, unresolved: 0, refused: 0 };
    const differences = [];
    for (const call of new Set((await box.bash('cat calls')).stdout.split('\n'))) {
      const [, index, queue, given] =
        /^(\d+)\.run\|tasks\|queues\|create\|(\w+)\|--max-attempts[=|](.*)/.exec(call) ?? [];
      // gcloud refuses anything but one number.
      if (!/^\d+$/.test(given)) continue;
      const values = readings[index]
        ?.filter(({ name }) => name === queue)
        .map(({ values: { maxAttempts } }) => maxAttempts);
      if (!values) counts.refused += 1;
      else if (values.some((value) => value?.text === given && !value.unknown)) counts.same += 1;
      else if (values.some((value) => value?.unknown)) counts.unresolved += 1;
      else {
        differences.push(
          `${queue} gets ${given}, not ${JSON.stringify(values.map((value) => value?.text))}:\n${scripts[index]}`,
        );
      }
    }
    if (FACTOR > 1) process.stdout.write(`${JSON.stringify({ ...counts, different: differences.length })}\n`);
    expect(differences.length, differences.toSorted((a, b) => a.length - b.length)[0]).toBe(0);
    expect(counts.same).toBeGreaterThan(10);
  },
);
