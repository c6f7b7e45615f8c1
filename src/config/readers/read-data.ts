import type { Declaration } from '../declaration.ts';
import { hasMember, member, type Tree } from '../formats/tree.ts';
import { isSyntaxError, nothingUsed, Unreadable } from '../formats/unreadable-error.ts';
import { treesOf } from '../formats/yaml-or-json.ts';
import { GCLOUD_PATH, POLICY_MENTION } from '../prefilters.ts';
import { TERRAFORM_READERS } from '../services/all-services.ts';
import type { Context } from '../services/service.ts';
import { policiesInConfigMaps } from './config-map.ts';
import { declarationsIn } from './recognize.ts';
import { seemingPolicyIn } from './unparsed.ts';
import { unrendered } from './unread.ts';

/** What `terraform show -json` prints, or a .tf.json without that name, as on stdin. */
async function terraformIn(root: Tree, source: Context): Promise<Declaration[] | undefined> {
  if (hasMember(root, 'formatVersion') && (hasMember(root, 'plannedValues') || hasMember(root, 'values.rootModule'))) {
    return (await import('./terraform.ts')).readTerraformPlan(root, source);
  }
  const hasResources = member(root, 'resource')?.members?.some(({ key }) => TERRAFORM_READERS.has(key));
  return hasResources && /^\s*\{/.test(source.text)
    ? (await import('./terraform.ts')).readTerraform(source)
    : undefined;
}

async function readDocuments(source: Context): Promise<Declaration[]> {
  const declarations: Declaration[][] = [];
  const lines = source.text.includes('ConfigMap') ? source.text.split('\n') : undefined;
  const pipelines = GCLOUD_PATH.test(source.text)
    ? await (await import('./pipelines/find-commands.ts')).PipelineReader.of(source)
    : undefined;
  const used = nothingUsed();
  for (const tree of await treesOf(source.path, source.text, used)) {
    const own = (await terraformIn(tree, source)) ?? declarationsIn(tree, source);
    declarations.push(own, lines ? await policiesInConfigMaps(tree, source, lines, used) : []);
    pipelines?.read(tree);
  }
  return [...declarations.flat(), ...((await pipelines?.declarations()) ?? [])];
}

export async function readData(source: Context): Promise<Declaration[]> {
  try {
    return await readDocuments(source);
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    const isInvalid = isSyntaxError(error);
    const holdsPolicy = isInvalid ? seemingPolicyIn(source) !== undefined : POLICY_MENTION.test(source.text);
    if (!holdsPolicy && !source.mustHoldPolicy) return [];
    const isTemplate =
      isInvalid && /(?<!\$)\{\{-?\s{0,9}[a-z.$/][^\n{}]{0,300}\}\}|\{%|^\s{0,99}%\{/im.test(source.text);
    throw isTemplate ? unrendered(error.line) : error;
  }
}
