// What a file's text must show to be worth parsing. Each is made from the list of services.
import { GCLOUD_COMMANDS, SERVICES, TERRAFORM_READERS } from './services/all-services.ts';
import type { GcloudCommands } from './services/service.ts';

const anyOf = (patterns: Iterable<string>): string => `(${[...patterns].join('|')})`;

/** Between two words of a command: in a script, in a list of arguments, or around flags such as `--project=p`. */
const GAP = String.raw`[-\s\\"',\x60^]{1,200}(?:(?<=--)[\w-]{1,40}(?:[= ][^\s,]{1,99})?[-\s\\"',\x60^]{1,200}){0,3}`;
const pathOf = ({ path }: GcloudCommands): string => path.join(GAP);

function commandOf(commands: GcloudCommands): string {
  const policyFlag = commands.policyFlags ? `(?=[^]{0,600}?${anyOf(commands.policyFlags)})` : '';
  return String.raw`${pathOf(commands)}${GAP}(?:create\b|update\b|\$)${policyFlag}`;
}

const GROUP = anyOf(GCLOUD_COMMANDS.map(({ path }) => path[0]));
/** The first word of a service's gcloud commands, such as `scheduler`. */
export const GCLOUD_GROUP = new RegExp(String.raw`\b${GROUP}\b`);
/** The start of such a command, whose rest may be in a variable. */
export const GCLOUD_PATH = new RegExp(
  String.raw`\b(${anyOf(GCLOUD_COMMANDS.map(pathOf))}|gcloud (alpha |beta )?${GROUP})\b`,
);
export const GCLOUD_COMMAND = new RegExp(String.raw`\b${anyOf(GCLOUD_COMMANDS.map(commandOf))}`);
const RESOURCE_TYPE = anyOf(TERRAFORM_READERS.keys());
/** In Terraform's own syntax, or in its JSON. */
export const TERRAFORM_RESOURCE = new RegExp(String.raw`\bresource\s+"?${RESOURCE_TYPE}\b|"${RESOURCE_TYPE}"\s*:`);
export const PROVISIONER = new RegExp(
  String.raw`\bprovisioner "(local|remote)-exec"(?:(?!\n\})[^]){0,400}?${GCLOUD_COMMAND.source}`,
);
export const LOCAL_MODULE = /\bsource"?\s*[=:]\s*"(\.\.?[/\\][^"\n]*)/;
/** What only a service's own files are likely to say. */
export const POLICY_MENTION = new RegExp(
  anyOf([...SERVICES.map(({ prefilter }) => prefilter.source), `"${RESOURCE_TYPE}"`, GCLOUD_PATH.source]),
  'i',
);
/** A key that speaks of retries in any other way may be a misspelt one, or be inside one. */
export const DATA_POLICY = new RegExp(
  String.raw`${POLICY_MENTION.source}|(retr[\w-]{3,30}|(re|r|e)[etry]{2,4}_?(policy|config)|back_?off\w{0,20}|per_?try\w{0,20})["']?[ \t]{0,9}:`,
  'i',
);
