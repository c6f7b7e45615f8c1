import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** A virtual machine may hand free memory back to its host, and then pays dearly, and unevenly, to touch it again. */
export const WARM_MEMORY = "node -e 'Buffer.alloc(2e9, 1)'";

export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

/** Times commands in one scratch folder and environment, and prints each figure as a row of a Markdown table. */
export class Bench {
  constructor(cwd, env) {
    this.cwd = cwd;
    this.env = env;
  }

  /** A command is an argv, or a bash script. Resolves to milliseconds. */
  async time(command, { input } = {}) {
    const [file, ...args] = typeof command === 'string' ? ['bash', '-o', 'pipefail', '-c', command] : command;
    const started = performance.now();
    const child = spawn(file, args, {
      cwd: this.cwd,
      env: this.env,
      stdio: input ? ['pipe', 'pipe', 'ignore'] : 'ignore',
    });
    child.stdin?.on('error', () => {}).end(input);
    child.stdout?.resume();
    const [status] = await once(child, 'close');
    if (status !== 0) throw new Error(`exit ${status} from ${String(command)}`);
    return performance.now() - started;
  }

  /** The median time of each command. They take turns, so that a busy moment slows them all alike. */
  async race(commands, { rounds, before, warmsUp = true, ...options }) {
    const times = commands.map(() => []);
    for (let round = warmsUp ? 0 : 1; round <= rounds; round += 1) {
      for (const [index, command] of commands.entries()) {
        if (before) await this.time(before);
        const milliseconds = await this.time(command, options);
        if (round > 0) times[index].push(milliseconds);
      }
    }
    return times.map(median);
  }

  /** Runs a script in which `MEASURED` stands before the command to watch. Resolves to its peak memory in MB. */
  async peakMemory(script) {
    await this.time(script.replace('MEASURED', 'env time -o rss -f %M'));
    return (Number(readFileSync(join(this.cwd, 'rss'), 'utf8')) * 1024) / 1e6;
  }

  report(what, figure, unit, detail = '') {
    console.log(`| ${what} | ${figure.toFixed(unit === ' MB' ? 0 : 2)}${unit} | ${detail} |`);
  }

  reportRatio(what, ours, theirs) {
    this.report(what, ours / theirs, '×', `${ours.toFixed(0)} ms / ${theirs.toFixed(0)} ms`);
  }

  async compare(what, ours, theirs, options) {
    this.reportRatio(what, ...(await this.race([ours, theirs], options)));
  }

  /** Whether a peer is installed. If not, its rows are left out, and this says so. */
  async has(program, from) {
    const isThere = await this.time(`command -v ${program}`).then(
      () => true,
      () => false,
    );
    if (!isThere) console.log(`| (rows that need ${program}, from ${from}) | not run | |`);
    return isThere;
  }

  /** An executable Node script, started through its #! line as the installed command is. */
  script(name, source) {
    const path = join(this.cwd, name);
    writeFileSync(path, `#!/usr/bin/env node\n${source}\n`, { mode: 0o755 });
    return path;
  }
}
