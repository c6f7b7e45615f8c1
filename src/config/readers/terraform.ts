import type { Declaration, Search } from '../declaration.ts';
import { folderAt, Project } from '../formats/terraform/project.ts';
import { type Resource, terraformResources } from '../formats/terraform/resources.ts';
import { plannedResources } from '../formats/terraform/show-json.ts';
import { Budget, CALL_STEPS, MOST_STEPS } from '../formats/terraform/step-budget.ts';
import { member, type Tree } from '../formats/tree.ts';
import { LOCAL_MODULE, TERRAFORM_RESOURCE } from '../prefilters.ts';
import { TERRAFORM_READERS } from '../services/all-services.ts';
import type { Context } from '../services/service.ts';

const TYPES = new Set(TERRAFORM_READERS.keys());
const projects = new WeakMap<Search, Project>();

function projectOf({ search }: Context): Project {
  const project =
    (search && projects.get(search)) ?? new Project(search?.files ?? [], TERRAFORM_RESOURCE, LOCAL_MODULE);
  if (search) projects.set(search, project);
  return project;
}

function declarationsOf({ type, address, tree, errors, origin }: Resource, source: Context): Declaration[] {
  const place = { name: member(tree, 'name')?.text ?? address, line: tree.line };
  const declaration = TERRAFORM_READERS.get(type)?.(tree, place, source);
  if (!declaration) return [];
  // The service may have refused the same name already.
  const added = errors.filter(
    ({ code, line }) => !declaration.findings.some((other) => other.code === code && other.line === line),
  );
  const findings = [...declaration.findings, ...added].map((finding) =>
    origin ? { ...finding, message: `in ${origin}: ${finding.message}` } : finding,
  );
  return [{ ...declaration, findings }];
}

function declarationsIn(resources: readonly Resource[], source: Context): Declaration[] {
  return resources.flatMap((resource) => declarationsOf(resource, source));
}

/** Goes by the text, so that a broken file that has nothing to do with a policy gets no message. */
function mayMakePolicies({ path, text }: Context, project: Project): boolean {
  if (TERRAFORM_RESOURCE.test(text)) return true;
  const sources = new Set(Array.from(text.matchAll(new RegExp(LOCAL_MODULE, 'g')), ([, source = '']) => source));
  // So many are left to the budget.
  if (sources.size > MOST_STEPS / CALL_STEPS) return true;
  return [...sources].some((source) => project.leadsToResources(folderAt(project.folderOf(path), source)));
}

export function readTerraform(source: Context): Declaration[] {
  const { path, text, isNamed, search } = source;
  const isJson = /\.json$/i.test(path) || /^\s*\{/.test(text);
  const project = projectOf(source);
  if (!isNamed && !mayMakePolicies(source, project)) return [];
  const resources = project.withBudget(text.length, (budget) =>
    terraformResources(path, text, isJson, { project, types: TYPES, budget }),
  );
  if (!resources) search?.judgedElsewhere.add(path);
  return declarationsIn(resources ?? [], source);
}

export function readTerraformPlan(root: Tree, source: Context): Declaration[] {
  return declarationsIn(plannedResources(root, TYPES, new Budget()), source);
}
