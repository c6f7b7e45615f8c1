// The variables and locals of one use of a module.
import { convert } from './convert.ts';
import { evaluate, fixedScope, type Scope } from './evaluate.ts';
import type { Definitions, Folder } from './folder.ts';
import type { Budget } from './step-budget.ts';
import { attributeOf, type Block, type Expression } from './syntax.ts';
import { asBool, type HclValue, Unknown } from './terraform-values.ts';

/** The value that a variable is given, if it is given one. */
export type Inputs = (name: string) => HclValue | undefined;

/** A root module's come from its tfvars files. */
export const rootInputs =
  (folder: Folder, budget: Budget): Inputs =>
  (name) => {
    const assignments = folder.assignments(budget);
    if (typeof assignments === 'string') return new Unknown(`var.${name} in the unreadable ${assignments}`);
    const expression = assignments.get(name);
    return expression && evaluate(expression, fixedScope(budget));
  };

/** `blocks` are the variable's own and its overrides. Each converts the default as it then stands. */
function variable(name: string, blocks: readonly Block[], inputs: Inputs, budget: Budget): HclValue | undefined {
  const fixed = (expression: Expression | undefined): HclValue | undefined =>
    expression && evaluate(expression, fixedScope(budget));
  const last = (attribute: string): Expression | undefined =>
    blocks.map((block) => attributeOf(block, attribute)).findLast(Boolean);
  const given = inputs(name);
  if (given !== undefined && (given !== null || asBool(fixed(last('nullable'))) !== false)) {
    return convert(given, last('type'), `var.${name}`, budget);
  }
  // In place of a null, Terraform takes an overridden default without filling in its optional attributes.
  if (given === null && blocks.length > 1 && last('type')?.text.includes('optional')) return undefined;
  let value: HclValue | undefined;
  let type: Expression | undefined;
  for (const block of blocks) {
    const [ownType, written] = [attributeOf(block, 'type'), fixed(attributeOf(block, 'default'))];
    type = ownType ?? type;
    if (written !== undefined) value = written;
    if (value !== undefined) value = convert(value, type, `var.${name}`, budget);
  }
  return value;
}

/** `own` are the definitions in the file being read. Its neighbours are parsed only for the others. */
export function moduleScope(folder: Folder, inputs: Inputs, budget: Budget, own?: Definitions): Scope {
  const values = new Map<string, HclValue | undefined>();

  function valueOf(root: string, name: string, reference: string): HclValue | undefined {
    const [block, duplicate] = own?.get(reference) ?? folder.definitions(budget).get(reference) ?? [];
    if (!block || duplicate) return undefined;
    const blocks = [block, ...(folder.overrides(budget).get(reference) ?? [])];
    budget.spend(blocks.reduce((sum, { attributes }) => sum + attributes.length, 5));
    if (root === 'var') return variable(name, blocks, inputs, budget);
    const expression = blocks.at(-1)?.attributes[0]?.value;
    return expression && evaluate(expression, scope);
  }

  const scope: Scope = {
    budget,
    module(root, name) {
      const reference = `${root}.${name}`;
      if ((root !== 'var' && root !== 'local') || values.has(reference)) return values.get(reference);
      // It stands in while the value is worked out, which ends a cycle.
      values.set(reference, undefined);
      values.set(reference, valueOf(root, name, reference));
      return values.get(reference);
    },
  };
  return scope;
}
