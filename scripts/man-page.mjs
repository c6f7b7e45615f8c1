// Writes the man page from the declarations that parsing and --help use.
import { readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { compileFunction } from 'node:vm';
import { build } from 'esbuild';

const { version, description } = JSON.parse(readFileSync('package.json', 'utf8'));

const EXIT_STATUSES = {
  0: 'Success.',
  1: 'A condition was never met, a target of wait never came, check found an error, or no policy covers the outage.',
  2: 'Bad usage. Nothing has run.',
  123: 'An item of --each failed.',
  124: "A deadline ended a command's last attempt.",
  125: 'retryctl itself failed.',
  '126, 127': 'The command cannot be run, or is not found.',
  other: "For run, the last attempt's status. For http, curl's. For grpc, 64 plus the status code.",
};
const VARIABLES = {
  RETRYCTL_ATTEMPT: 'Set for a command and for --before-retry: the number of the attempt.',
  'RETRYCTL_OUTCOME, RETRYCTL_WAIT': 'Set for --before-retry: how the attempt ended, and the wait in seconds.',
  RETRYCTL_FLAGS_FILE: 'The default for --flags-file.',
  RETRYCTL_DEBUG: 'Adds a stack trace to an error.',
  NO_COLOR: 'Turns colour off.',
  'http_proxy, https_proxy, all_proxy, no_proxy, CURL_CA_BUNDLE, SSL_CERT_FILE': 'As for curl.',
};

async function loadDeclarations() {
  const contents =
    "export * from './src/cli/subcommands.ts'; export * from './src/cli/flags/flag.ts'; export * from './src/cli/help.ts';";
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: '.' },
    bundle: true,
    platform: 'node',
    packages: 'external',
    supported: { 'dynamic-import': false },
    write: false,
  });
  const module = { exports: {} };
  compileFunction(outputFiles[0].text, ['module', 'require'])(module, createRequire(import.meta.url));
  return module.exports;
}

const ESCAPES = { '\\': String.raw`\e`, '-': String.raw`\-`, "'": String.raw`\(aq`, '"': String.raw`\(dq` };
const escape = (text) => text.replaceAll(/[\\'"-]/g, (character) => ESCAPES[character]).replace(/^\./, String.raw`\&.`);
const entry = (term, text) => ['.TP', term, escape(text)];
const bold = (text) => String.raw`\fB${escape(text)}\fR`;
const entries = (table) => Object.entries(table).flatMap(([term, text]) => entry(bold(term), text));
const examples = (lines) => ['.RS 2', '.nf', ...lines.map(escape), '.fi', '.RE'];
const sentence = (text) => `${text[0].toUpperCase()}${text.slice(1)}.`;

/** Each flag once, under its heading and the subcommands that take it. */
function flagSections(subcommands, spellingsOf) {
  const flags = new Map();
  for (const { name, flags: own } of subcommands) {
    for (const [key, flag] of Object.entries(own).filter(([, { help }]) => help)) {
      const value = flag.value ? String.raw` \fI${escape(flag.value)}\fR` : '';
      const lines = entry(spellingsOf(key, flag).map(bold).join(', ') + value, flag.help);
      const id = `${flag.heading} ${lines.join(' ')}`;
      flags.set(id, { heading: flag.heading, lines, takers: [...(flags.get(id)?.takers ?? []), name] });
    }
  }
  const headings = new Map();
  for (const { heading, lines, takers } of flags.values()) {
    const groups = headings.get(heading) ?? new Map();
    const names = takers.join(', ');
    headings.set(heading, groups.set(names, [...(groups.get(names) ?? []), ...lines]));
  }
  return [...headings].flatMap(([heading, groups]) => [
    `.SS "${escape(heading)}"`,
    ...[...groups].flatMap(([names, lines], index) => [...(index > 0 ? ['.PP'] : []), `For ${names}:`, ...lines]),
  ]);
}

export async function writeManPage(path) {
  const { loadSubcommands, spellingsOf, SHORT_FORM, TIMES } = await loadDeclarations();
  const subcommands = await loadSubcommands();
  const usages = ['[flags] -- COMMAND [ARG...]', ...subcommands.map(({ name, usage }) => `${name} ${usage}`)];
  const lines = [
    `.TH RETRYCTL 1 ${new Date().toISOString().slice(0, 10)} "retryctl ${version}" "User Commands"`,
    '.nh',
    '.ad l',
    '.SH NAME',
    String.raw`retryctl \- ${escape(description[0].toLowerCase() + description.slice(1))}`,
    '.SH SYNOPSIS',
    '.nf',
    ...usages.map((usage) => `${bold('retryctl')} ${escape(usage)}`),
    '.fi',
    '.SH DESCRIPTION',
    escape(SHORT_FORM),
    '.PP',
    escape(TIMES),
    ...subcommands.flatMap((each) => [
      `.SS ${each.name}`,
      escape(sentence(each.summary)),
      '.PP',
      ...examples(each.examples),
    ]),
    '.SH OPTIONS',
    // The flags that most subcommands share come first.
    ...flagSections(
      subcommands.toSorted((a, b) => (a.name === 'plan') - (b.name === 'plan')),
      spellingsOf,
    ),
    '.SH EXIT STATUS',
    ...entries(EXIT_STATUSES),
    '.SH ENVIRONMENT',
    ...entries(VARIABLES),
    '.SH SEE ALSO',
    'The manual is the docs folder of the installed package.',
  ];
  writeFileSync(path, `${lines.join('\n')}\n`);
}
