// Terraform's own syntax. tree-sitter's grammar for it refuses valid files, such as one with `1e6`, and groups
// operators wrongly.
import { bareTemplate, heredoc, quotedTemplate } from './parse-template.ts';
import { Scanner } from './scanner.ts';
import type { Budget } from './step-budget.ts';
import {
  type Attribute,
  type Block,
  type Body,
  type Expression,
  type Form,
  type Step,
  stringLiteral,
} from './syntax.ts';

const NAME = /[\p{ID_Start}_][\p{ID_Continue}-]*/uy;
const NUMBER = /\d+(?:\.\d+)?(?:\.?[eE][-+]?\d+)?/y;
const FOR = /for(?![\w-])/y;
const OPERATOR = /\|\||&&|[=!<>]=|[-+*%<>]|\/(?!\*)/y;
/** Loosest first. */
const OPERATORS = [['||'], ['&&'], ['==', '!='], ['<', '>', '<=', '>='], ['+', '-'], ['*', '/', '%']];
const PRECEDENCE = new Map(OPERATORS.flatMap((names, level) => names.map((name) => [name, level] as const)));
const KEYWORDS = new Map(Object.entries({ true: true, false: false, null: null }));

const since = (scanner: Scanner, start: number, form: Form): Expression =>
  Object.assign(form, { text: scanner.text.slice(start, scanner.end) });

function expressionUpTo(scanner: Scanner, closer: string): Expression {
  const inner = expression(scanner);
  scanner.expect(closer);
  return inner;
}

/** Undefined if the last is spread with `...`. */
function listUpTo(scanner: Scanner, closer: string): Expression[] | undefined {
  const items: Expression[] = [];
  let isSpread = false;
  while (!scanner.take(closer)) {
    items.push(expression(scanner));
    isSpread ||= closer === ')' && scanner.take('...') !== undefined;
    if (scanner.peek() !== closer) scanner.expect(',', `a comma or ${closer}`);
  }
  return isSpread ? undefined : items;
}

function forExpression(scanner: Scanner, closer: string): Form {
  const first = scanner.expect(NAME, 'a name');
  const second = scanner.take(',') && scanner.expect(NAME, 'a name');
  scanner.expect('in');
  const collection = expressionUpTo(scanner, ':');
  const key = closer === '}' ? expressionUpTo(scanner, '=>') : undefined;
  const value = expression(scanner);
  const isGrouped = scanner.take('...');
  const test = scanner.take('if') ? expression(scanner) : undefined;
  scanner.expect(closer);
  if (isGrouped) return { kind: 'unsupported' };
  return { kind: 'for', keyName: second && first, valueName: second ?? first, collection, key, value, test };
}

function object(scanner: Scanner): Form {
  const entries: [Expression, Expression][] = [];
  while (scanner.peek(true) !== '}') {
    const key = expression(scanner);
    scanner.expect(/[=:]/y, '= after the key');
    const isBare = key.kind === 'name' || KEYWORDS.has(key.text);
    entries.push([isBare ? stringLiteral(key.text) : key, expression(scanner)]);
    if (scanner.peek() !== '}') scanner.expect(/[,\n]/y, 'a comma, a new line or }');
  }
  scanner.expect('}');
  return { kind: 'object', entries };
}

function bracketed(scanner: Scanner, opener: string): Form {
  // To Terraform, a string that is one interpolation is the same as parentheses.
  if (opener === '(') return { kind: 'template', parts: [expressionUpTo(scanner, ')')] };
  if (scanner.take(FOR)) return forExpression(scanner, opener === '[' ? ']' : '}');
  if (opener === '[') return { kind: 'tuple', parts: listUpTo(scanner, ']') ?? [] };
  return scanner.nested(() => object(scanner), false);
}

function primary(scanner: Scanner): Form {
  if (scanner.take('"')) return quotedTemplate(scanner, expression);
  if (scanner.takeHere(NUMBER)) return { kind: 'number' };
  const opener = scanner.takeHere(/[([{]|<</y);
  if (opener === '<<') return heredoc(scanner, expression);
  if (opener) return scanner.nested(() => bracketed(scanner, opener), true);

  let name = scanner.expect(NAME, 'a value');
  while (scanner.take('::')) name += `::${scanner.expect(NAME, 'a name')}`;
  if (scanner.take('(')) {
    const args = scanner.nested(() => listUpTo(scanner, ')'), true);
    return args ? { kind: 'call', name, args } : { kind: 'unsupported' };
  }
  const value = KEYWORDS.get(name);
  return value === undefined ? { kind: 'name' } : { kind: 'literal', value };
}

function step(scanner: Scanner): Step | undefined {
  const opener = scanner.take(/\[|\.(?!\.)/y);
  if (!opener) return undefined;
  if (opener === '.') {
    return scanner.take('*') ? '.*' : stringLiteral(scanner.take(/\d+/y) ?? scanner.expect(NAME, 'a name'));
  }
  return scanner.nested(() => (scanner.take('*') && scanner.expect(']') ? '[*]' : expressionUpTo(scanner, ']')), true);
}

function term(scanner: Scanner): Expression {
  const name = scanner.peek();
  const from = scanner.at;
  if (name === '-' || name === '!') {
    scanner.take(name);
    return since(scanner, from, { kind: 'call', name, args: [scanner.nested(() => term(scanner))] });
  }
  const start = since(scanner, from, primary(scanner));
  const steps: Step[] = [];
  for (let next = step(scanner); next; next = step(scanner)) steps.push(next);
  return steps.length > 0 ? since(scanner, from, { kind: 'traversal', start, steps }) : start;
}

/** Terms that are joined by operators of this level or a tighter one. */
function operation(scanner: Scanner, level: number): Expression {
  scanner.peek();
  const from = scanner.at;
  for (let left = term(scanner); ;) {
    OPERATOR.lastIndex = scanner.at;
    const name = OPERATOR.exec(scanner.text)?.[0] ?? '';
    const precedence = PRECEDENCE.get(name) ?? -1;
    if (precedence < level) return left;
    scanner.take(name);
    left = since(scanner, from, { kind: 'call', name, args: [left, operation(scanner, precedence + 1)] });
  }
}

function expression(scanner: Scanner): Expression {
  scanner.peek();
  const from = scanner.at;
  const condition = operation(scanner, 0);
  if (!scanner.take('?')) return condition;
  const args = scanner.nested(() => [condition, expressionUpTo(scanner, ':'), expression(scanner)]);
  return since(scanner, from, { kind: 'call', name: '?', args });
}

function label(scanner: Scanner): string {
  if (!scanner.take('"')) return scanner.expect(NAME, '= or {');
  const form = quotedTemplate(scanner, expression);
  return form.kind === 'literal' ? String(form.value) : scanner.fail('a label without ${');
}

function body(scanner: Scanner, closer: '}' | ''): Body {
  const attributes: Attribute[] = [];
  const blocks: Block[] = [];
  while (scanner.peek(true) !== closer) {
    const line = scanner.line();
    const name = scanner.expect(NAME, closer ? 'a name or }' : 'a name');
    if (scanner.take('=')) attributes.push({ name, line, value: expression(scanner) });
    else {
      const labels: string[] = [];
      while (!scanner.take('{')) labels.push(label(scanner));
      blocks.push({ type: name, labels, line, ...scanner.nested(() => body(scanner, '}')) });
    }
    if (scanner.peek() !== closer) scanner.expect('\n', closer ? 'a new line or }' : 'a new line');
  }
  scanner.take(closer);
  return { attributes, blocks };
}

export const parseFile = (text: string, budget: Budget): Body => body(new Scanner(text, budget), '');

/** A string in Terraform's JSON. */
export function parseTemplate(text: string, budget: Budget, line: number): Expression {
  const scanner = new Scanner(text, budget, line);
  return since(scanner, 0, bareTemplate(scanner, expression));
}
