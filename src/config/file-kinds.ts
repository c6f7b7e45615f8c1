// The kinds of config file: how each is identified, what shows that it may hold a policy, and its reader.
import type { Declaration } from './declaration.ts';
import {
  DATA_POLICY,
  GCLOUD_COMMAND,
  GCLOUD_PATH,
  LOCAL_MODULE,
  PROVISIONER,
  TERRAFORM_RESOURCE,
} from './prefilters.ts';
import { lineOfMatch, notShell } from './readers/unread.ts';
import type { Context } from './services/service.ts';

export interface FileKind {
  readonly extensions: RegExp;
  /** In a folder, a file that does not match this is not parsed. */
  readonly prefilter: RegExp;
  /** Imports the reader, so that a parser is loaded only when it is needed. */
  readonly read: (source: Context) => Promise<Declaration[]>;
}

const DATA: FileKind = {
  extensions: /\.(ya?ml|jsonc?)$/i,
  prefilter: DATA_POLICY,
  read: async (source) => (await import('./readers/read-data.ts')).readData(source),
};
const TERRAFORM: FileKind = {
  extensions: /\.(tf|tofu)(\.json)?$/i,
  prefilter: new RegExp(`${TERRAFORM_RESOURCE.source}|${LOCAL_MODULE.source}|${PROVISIONER.source}`),
  async read(source) {
    const line = lineOfMatch(source.text, PROVISIONER);
    if (line) source.onUnread?.(notShell('a provisioner', line));
    return (await import('./readers/terraform.ts')).readTerraform(source);
  },
};
const SHELL: FileKind = {
  extensions: /\.(sh|bash|zsh|ksh)$/i,
  prefilter: GCLOUD_PATH,
  read: async (source) => (await import('./readers/shell.ts')).readShell(source),
};
const MARKDOWN: FileKind = {
  extensions: /\.(mdx?|markdown)$/i,
  prefilter: GCLOUD_PATH,
  read: async (source) => (await import('./readers/read-markdown.ts')).readMarkdown(source),
};
const MAKEFILE: FileKind = {
  extensions: /(^|\/)(GNUm|[Mm])akefile(\.(?!md$|j2$|te?mpl|tpl$)[\w-]+)?$|\.mk$/,
  prefilter: GCLOUD_PATH,
  read: async (source) => (await import('./readers/read-makefile.ts')).readMakefile(source),
};
const TEMPLATE: FileKind = {
  extensions: /\.(tpl|tmpl|tftpl|gotmpl|template|j2|jinja2?|erb|jsonnet|libsonnet|cue)$/i,
  prefilter: new RegExp(`${DATA_POLICY.source}|${TERRAFORM_RESOURCE.source}`, 'i'),
  read: async (source) => (await import('./readers/unparsed.ts')).readTemplate(source),
};

/** A language whose gcloud commands are noticed, but not read. */
function otherScript(language: string, extensions: RegExp): FileKind {
  const read = async ({ text }: Context): Promise<Declaration[]> => {
    const line = lineOfMatch(text.replaceAll(/^[ \t]*(#|\/\/|::|rem\b).*/gim, ''), GCLOUD_COMMAND);
    if (line) throw notShell(language, line);
    return [];
  };
  return { extensions, prefilter: GCLOUD_COMMAND, read };
}

const KINDS = [
  TERRAFORM,
  DATA,
  SHELL,
  MARKDOWN,
  MAKEFILE,
  TEMPLATE,
  otherScript('PowerShell', /\.psm?1$/i),
  otherScript('a batch file', /\.(bat|cmd)$/i),
  otherScript('fish', /\.fish$/i),
  otherScript('a Jenkinsfile', /(^|\/)Jenkinsfile$/),
  otherScript('a justfile', /(^|\/)\.?justfile$/i),
  otherScript('a Dockerfile', /(^|\/)Dockerfile$/),
];

export const SHEBANG = /^#!.*\b(ba|da|k|z)?sh\b/;

export function kindByName(path: string): FileKind | undefined {
  return KINDS.find(({ extensions }) => extensions.test(path));
}

/** For stdin, and for names without a known extension. */
export function kindByContent(text: string): FileKind {
  if (SHEBANG.test(text)) return SHELL;
  if (TERRAFORM.prefilter.test(text) && /^[ \t]*resource\s/m.test(text)) return TERRAFORM;
  if (!GCLOUD_COMMAND.test(text)) return DATA;
  if (/^[ \t]*(```|~~~)/m.test(text)) return MARKDOWN;
  if (/^[\w.%/-]+:(?!=).*\n\t/m.test(text)) return MAKEFILE;
  // A job's description may quote the command that made it.
  return /^\s*(---|[[{]\s*["{]|"?[\w.-]+"?:\s)/.test(text.replaceAll(/^#.*/gm, '')) ? DATA : SHELL;
}
