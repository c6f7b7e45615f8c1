// GitHub's workflows and composite actions.
import { quote } from '../../../common/problems.ts';
import { replaceIn } from '../../formats/excerpt.ts';
import { placeholder } from '../../formats/shell/shell-word.ts';
import { itemsAt, member, type Tree } from '../../formats/tree.ts';
import { GCLOUD_COMMAND } from '../../prefilters.ts';
import { notShell } from '../unread.ts';
import { Environment, excerptOf, type Pipeline } from './pipeline.ts';

const EXPRESSION = /\$\{\{([^]{0,1000}?)\}\}/g;
/** These export only variables of their own. Any other action may export anything. */
const KNOWN_ACTION =
  /^((actions\/(?!github-script)|google-github-actions\/(auth|setup-|deploy-)|docker\/)|[\w-]+\/setup-)/;

/** A command that is a file of the project's, or gives one to an interpreter. That may export anything too. */
const RUNS_SCRIPT_FILE = /(^|[;&|(])[ \t]{0,80}(source |\. |(ba|z)?sh |python3? |node |"?[\w.${}-]{1,200}\/)/m;

function valueOf(expression: string, inside: string, environment: Environment, { reader }: Pipeline): string {
  const name = /^env\.([\w-]+)$/.exec(inside.trim())?.[1];
  return reader.budget.spendOn((name === undefined ? undefined : environment.get(name)) ?? placeholder(expression));
}

function withEnv(owner: Tree, outer: Environment, pipeline: Pipeline): Environment {
  const env = member(owner, 'env');
  const environment = new Environment(outer, env !== undefined && !env.members);
  for (const { key, text = '', isBare } of env?.members ?? []) {
    pipeline.reader.budget.spendOn(text);
    const value = text.replaceAll(EXPRESSION, (all, inside: string) => valueOf(all, inside, outer, pipeline));
    // GitHub takes a bare 010 or 1.0 as a number, and writes it in its own way.
    environment.set(
      key,
      isBare && /^([-+]?0[\dxo]\w*|\d+\.\d*0|\d+e\d+)$/i.test(text) ? placeholder(`env.${key}`) : value,
    );
  }
  return environment;
}

/** The names that a step may export to later steps. Undefined if they could be any. */
function exportsOf(step: Tree): string[] | undefined {
  const action = member(step, 'uses')?.text;
  if (action !== undefined) return KNOWN_ACTION.test(action) ? [] : undefined;
  const script = member(step, 'run')?.text ?? '';
  if (RUNS_SCRIPT_FILE.test(script)) return undefined;
  const lines = script.split('\n').filter((line) => /GITHUB_ENV|github\.env/.test(line));
  const names = lines.flatMap((line) => /^\s*echo ["']?(\w+)=(?!.*(\\n|echo))/.exec(line)?.[1] ?? []);
  return names.length === lines.length ? names : undefined;
}

function readJob(job: Tree, workflow: Tree, outer: Environment, pipeline: Pipeline): void {
  const isWindows = [member(job, 'runs-on') ?? []]
    .flat()
    .some(({ text, items = [] }) =>
      [text, ...items.map((item) => item.text)].some((label) => /^windows/i.test(label ?? '')),
    );
  const defaultShell = member(job, 'defaults.run.shell') ?? member(workflow, 'defaults.run.shell');
  let shared = withEnv(job, outer, pipeline);
  for (const step of itemsAt(job, 'steps')) {
    const run = member(step, 'run');
    const shell = (member(step, 'shell') ?? defaultShell)?.text ?? (isWindows ? 'PowerShell' : 'bash');
    pipeline.handled.add(pipeline.reader.budget.spendOn(run?.text ?? ''));
    if (run && /^(\S*\/)?(ba)?sh\b/.test(shell)) {
      const environment = withEnv(step, shared, pipeline);
      const script = replaceIn(excerptOf(run), EXPRESSION, ([all, inside = '']) =>
        valueOf(all, inside, environment, pipeline),
      );
      pipeline.run(script, environment);
    } else if (run && GCLOUD_COMMAND.test(run.text ?? '')) {
      pipeline.reader.source.onUnread?.(notShell(quote(shell), run.line));
    }

    const exported = exportsOf(step);
    if (!exported) shared = new Environment(undefined, true);
    for (const name of exported ?? []) shared.set(name, placeholder(`$${name}`));
  }
}

export function readGithubWorkflow(root: Tree, pipeline: Pipeline): void {
  const jobs = member(root, 'jobs')?.members?.filter((job) => member(job, 'runs-on')) ?? [];
  const action = member(root, 'runs');
  if (action) readJob(action, root, new Environment(undefined, true), pipeline);
  if (jobs.length === 0) return;
  const environment = withEnv(root, new Environment(), pipeline);
  const defaults = { ...root, members: [member(root, 'defaults') ?? []].flat() };
  for (const job of jobs) readJob(job, defaults, environment, pipeline);
}
