// What `terraform validate` refuses in a resource, although the service's API would take it.
import type { Finding } from '../../../rules/all-rules.ts';
import { snakeCase } from '../tree.ts';
import { RETRY_BLOCKS } from './provider-schemas.ts';
import type { Block } from './syntax.ts';

function misspelt(name: string, line: number): Finding[] {
  if (!/[a-z][A-Z]/.test(name)) return [];
  return [{ code: 'unknown-field', message: `Terraform has no field ${name}; did you mean ${snakeCase(name)}?`, line }];
}

function retryBlockErrors(block: Block): Finding[] {
  const { type, labels, line, attributes, blocks } = block;
  if (type === 'dynamic') {
    const [name = ''] = labels;
    const contents = blocks.flatMap((content) => retryBlockErrors({ ...content, type: name }));
    return [...misspelt(name, line), ...contents];
  }
  if (!RETRY_BLOCKS.has(type)) return [];
  const labelled: Finding[] =
    labels.length > 0 ? [{ code: 'invalid-value', message: `${type} takes no label; write ${type} { … }`, line }] : [];
  return [...labelled, ...attributes.flatMap((attribute) => misspelt(attribute.name, attribute.line))];
}

export function validationErrors({ attributes, blocks }: Block): Finding[] {
  return [
    ...attributes.flatMap(({ name, line }): Finding[] =>
      RETRY_BLOCKS.has(name)
        ? [
            {
              code: 'invalid-value',
              message: `${name} is a block, not an argument; write ${name} { … }, without =`,
              line,
            },
          ]
        : misspelt(name, line),
    ),
    ...blocks.flatMap((block) => [...misspelt(block.type, block.line), ...retryBlockErrors(block)]),
  ];
}
