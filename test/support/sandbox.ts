import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync } from 'node:fs';
import { renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { threadId } from 'node:worker_threads';
import { test as base } from 'vitest';

export const ROOT = resolve(import.meta.dirname, '../..');
/** Three quick retries. In a script, they are `$QUICK`. */
export const QUICK = ['--max-retry-attempts', '3', '--min-backoff', '1ms'];

/** The build that the tests drive, as `retryctl`. */
export const COMMAND = resolve(process.env.TESTED_COMMAND ?? `${ROOT}/bin/retryctl.js`);

function folderWithCommand() {
  const folder = `${ROOT}/node_modules/.cache/tested-command/${Buffer.from(COMMAND).toString('hex').slice(-200)}`;
  mkdirSync(folder, { recursive: true });
  // Another worker may be doing the same.
  symlinkSync(COMMAND, `${folder}/${process.pid}-${threadId}`);
  renameSync(`${folder}/${process.pid}-${threadId}`, `${folder}/retryctl`);
  return folder;
}

const PATH = `${folderWithCommand()}:${ROOT}/test/support/bin:${process.env.PATH}`;
/** In this environment a deadline of 1h comes when a script has run `AN_HOUR_PASSES`, however slow the machine is. */
export const SKIPPING_TIME = { PATH: `${ROOT}/test/support/skipping-time:${PATH}`, REAL_NODE: process.execPath };
export const AN_HOUR_PASSES = 'echo >>hours';

/** Whatever runs the tests may have left descriptors open, as some builds of OpenSSL do on /dev/urandom. */
export const CLOSE_OTHER_DESCRIPTORS = 'for fd in /dev/fd/*; do fd=${fd##*/}; ((fd <= 2)) || exec {fd}>&-; done';

export async function until(condition) {
  while (!(await condition())) await sleep(10);
}

export function isRunning(pid) {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'latin1'));
  } catch {
    return false;
  }
}

export async function inLanes(lanes, items, work) {
  const queue = items.entries();
  const results = [];
  const lane = async () => {
    for (const [index, item] of queue) results[index] = await work(item, index);
  };
  await Promise.all(Array.from({ length: lanes }, lane));
  return results;
}

export function processesIn(box) {
  const belongs = (pid) => {
    try {
      return readFileSync(`/proc/${pid}/environ`, 'latin1').includes(box.root) && isRunning(pid);
    } catch {
      return false;
    }
  };
  return readdirSync('/proc').filter((pid) => /^\d+$/.test(pid) && belongs(pid));
}

/** An empty folder in which to run the built command, with an environment that owes nothing to the machine's. */
export class Sandbox {
  root = mkdtempSync(join(tmpdir(), 'retryctl-test-'));
  cwd = join(this.root, 'work');
  env = {
    PATH,
    HOME: this.root,
    TMPDIR: join(this.root, 'tmp'),
    LANG: 'C.UTF-8',
    TERM: 'xterm-256color',
    SHELL: '/bin/bash',
    QUICK: QUICK.join(' '),
  };
  groups = [];

  constructor() {
    mkdirSync(this.cwd);
    mkdirSync(this.env.TMPDIR);
  }

  /** `stdin` stays open if there is no input, and `output` grows as the process writes. */
  start(file, args, { env = {}, input } = {}) {
    const child = spawn(file, args, { cwd: this.cwd, env: { ...this.env, ...env }, detached: true });
    this.groups.push(child.pid);
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr']) {
      child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
    }
    child.stdin.on('error', () => {});
    if (input !== undefined) child.stdin.end(input);
    const done = once(child, 'close').then(([status, signal]) => ({ status, signal, ...output }));
    return { child, output, done };
  }

  retryctl(args, options = {}) {
    return this.start('retryctl', typeof args === 'string' ? args.split(' ') : args, { input: '', ...options }).done;
  }

  async json(args, options = {}) {
    return JSON.parse((await this.retryctl(args, options)).stdout);
  }

  /** Runs a bash script, whose pipes are real ones. */
  bash(script, options = {}) {
    return this.start('bash', ['--norc', '-c', `exec </dev/null\n${script}`], options).done;
  }

  async prints(script, options = {}) {
    return (await this.bash(script, options)).stdout.trim();
  }

  /** Runs a script in a pseudo-terminal. */
  terminal(script, options = {}) {
    const { child, output, done } = this.start('script', ['-qec', script, '/dev/null'], options);
    const shows = (text) => until(() => output.stdout.includes(text));
    return { type: (keys) => child.stdin.write(keys), shows, output, done };
  }

  write(files) {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(join(this.cwd, name)), { recursive: true });
      writeFileSync(join(this.cwd, name), content);
    }
  }

  read(name) {
    return existsSync(join(this.cwd, name)) ? readFileSync(join(this.cwd, name), 'utf8') : '';
  }

  lines(name) {
    return this.read(name).split('\n').slice(0, -1);
  }

  /** Waits for a file's first whole line. */
  async firstLine(name) {
    await until(() => this.lines(name).length > 0);
    return this.lines(name)[0];
  }

  events() {
    return this.lines('events').map((line) => JSON.parse(line));
  }

  files(folder = this.cwd) {
    return readdirSync(folder).toSorted();
  }

  remove() {
    for (const group of this.groups) {
      try {
        process.kill(-group, 'SIGKILL');
      } catch {
        // It has ended, as most have.
      }
    }
    rmSync(this.root, { recursive: true, force: true });
  }
}

/** Gives a test a sandbox as `box`, and `defer` for anything else that must be stopped afterwards. */
export const test = base.extend({
  // oxlint-disable-next-line no-empty-pattern -- vitest reads a fixture's needs from this pattern
  box: async ({}, use) => {
    const box = new Sandbox();
    await use(box);
    box.remove();
  },
  defer: async ({ onTestFinished }, use) => {
    await use((server) => {
      onTestFinished(() => server.stop());
      return server;
    });
  },
});

/** What bad input must give: status 2, nothing on stdout, and only our own lines on stderr. */
export function refusal(text) {
  return (result) =>
    result.status === 2 &&
    result.stdout === '' &&
    result.stderr.includes(text) &&
    /^(retryctl: .*\n)+$/.test(result.stderr);
}
