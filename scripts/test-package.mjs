// Installs the package outside the checkout in each way that a user would, and runs its main jobs.
// The git URL gives the last commit. It needs the npm registry.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';

const root = mkdtempSync(join(tmpdir(), 'retryctl-package-'));
// What `npm run` adds to the environment would make the inner npm act on this checkout.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(?!config_(registry|cache|cafile))/.test(name)),
);
const run = (cwd, file, args, input = '') => execFileSync(file, args, { cwd, env, input, encoding: 'utf8' }).trim();

function install(name, spec, flags) {
  const folder = join(root, name.replaceAll(/\W+/g, '-'));
  const isGlobal = flags.includes('--global');
  mkdirSync(join(folder, 'lib'), { recursive: true });
  writeFileSync(join(folder, 'package.json'), '{}');
  run(folder, 'npm', ['install', '--loglevel=error', ...flags, ...(isGlobal ? ['--prefix', folder] : []), spec]);
  return { folder, retryctl: join(folder, isGlobal ? 'bin' : 'node_modules/.bin', 'retryctl') };
}

function useIt({ folder, retryctl }, hasKoffi) {
  const use = (args, input) => run(folder, retryctl, args.split(' '), input);
  assert.match(use('plan --max-retry-attempts 5'), /^6 attempts over 2m 35s/);
  assert.match(use('check -', 'gcloud tasks queues create mail --max-attempts=3'), /mail +tasks +2/);
  const flaky = `${retryctl} run -q --profile local --min-backoff 1ms --shell 'cat; ((RETRYCTL_ATTEMPT == 3))'`;
  assert.equal(run(folder, 'sh', ['-c', `echo once | ${flaky}`]), 'once');
  assert.equal(use('run --each -j 2 echo item', 'a\nb\n'), 'item a\nitem b');
  // Only koffi lets a pipe go unread.
  const leftInPipe = run(folder, 'sh', [
    '-c',
    `echo kept | { ${retryctl} run --profile local sleep 0.2 2>/dev/null; cat; }`,
  ]);
  assert.equal(leftInPipe, hasKoffi && process.platform === 'linux' ? 'kept' : '');
}

try {
  const tarball = join(root, run('.', 'npm', ['pack', '--silent', '--pack-destination', root]).split('\n').at(-1));
  assert.ok(existsSync(tarball));
  const gitUrl = `git+${pathToFileURL('.').href}`;
  const ways = {
    'tarball, locally': [tarball, []],
    'tarball, globally': [tarball, ['--global']],
    'tarball, without koffi': [tarball, ['--omit=optional']],
    'git URL, locally': [gitUrl, []],
    'git URL, globally': [gitUrl, ['--global']],
  };
  for (const [name, [spec, flags]] of Object.entries(ways)) {
    const installed = install(name, spec, flags);
    useIt(installed, !flags.includes('--omit=optional'));
    if (flags.includes('--global')) assert.ok(existsSync(join(installed.folder, 'share/man/man1/retryctl.1')));
    console.log(`installed and ran: ${name}`);
  }
} finally {
  rmSync(root, { recursive: true, force: true });
}
