// Arithmetic is not worked out, but it can assign.
import type { Budget } from './shell-budget.ts';
import type { Variables } from './variables.ts';

const TOKEN = /\$\{?\w+\}?|\w+|\+\+|--|(?:<<|>>|[-+*/%&|^:])?=(?![=~])|[=!<>]=|\S/g;
const ASSIGNS = /^(\+\+|--|(<<|>>|[-+*/%&|^:])?=)$/;

/** The names in a text, other than those that it only reads with `$`. */
export const bareNamesIn = (text: string): string[] =>
  text.match(/(?<![\w$]|\$\{)[a-z_]\w*|(?<=\$\{)\w+(?=:?=)/gi) ?? [];

/** The tokens that an operator assigns to. */
function targetsIn(tokens: readonly string[]): string[] {
  const arrays: string[] = [];
  const targets: string[] = [];
  let operand = '';
  tokens.forEach((token, index) => {
    if (token === '[') arrays.push(operand);
    if (ASSIGNS.test(token)) targets.push(operand);
    if (token === '++' || token === '--') targets.push(tokens[index + 1] ?? '');
    operand = token === ']' ? (arrays.pop() ?? '') : token;
  });
  return targets;
}

/** Forgets what an expression may assign, also through the variables in it, whose values are expressions too. */
export function forgetAssignedIn(expression: string, variables: Variables, budget: Budget): void {
  const expressions = new Set([expression]);
  const targets = new Set<string>();
  for (const text of expressions) {
    budget.spend(text.length);
    const tokens = text.replaceAll(/["']/g, '').match(TOKEN) ?? [];
    for (const target of targetsIn(tokens)) targets.add(target);
    for (const name of text.match(/\b[a-z_]\w*/gi) ?? []) {
      const contents = variables.get(name);
      const isKnown = contents !== 'unknown' && !contents?.some(({ unknown }) => unknown);
      if (!isKnown && variables.hasHeldAssignment(name)) return variables.forgetAll();
      if (typeof contents !== 'object') continue;
      budget.spend(contents.length);
      for (const word of contents) if (!word.unknown) expressions.add(word.text);
    }
  }
  for (const target of targets) {
    // In ${N:=1} the name is written out. In $N = 1 and ${N} = 1 it is the value of N.
    if (/^\$(\w+|\{\w+\})$/.test(target)) variables.forgetAll();
    else if (/\w/.test(target)) variables.forget(target.replace('${', ''));
  }
}
