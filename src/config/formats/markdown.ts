import markdownIt from 'markdown-it';
import { tooDense } from './unreadable-error.ts';

const MOST_LINES = 1_000_000;
const MOST_TOKENS = 500_000;

export interface CodeBlock {
  /** Empty if it is not marked. */
  readonly language: string;
  readonly text: string;
  readonly firstLine: number;
}

/** Makes a script of an example: it drops prompts, and turns placeholders into variables that nothing sets. */
export function exampleAsScript(block: string): string {
  return block
    .replaceAll(/^[ \t]*\$ /gm, '')
    .replaceAll(
      /(?<=[\s="'/:@.-])(?:<([a-z][\w -]{0,80})>|\[([A-Z][A-Z_-]{1,80})])/gi,
      (_, angled?: string, squared?: string) => {
        return `\${${(angled ?? squared ?? '').replaceAll(/\W/g, '_')}}`;
      },
    )
    .replaceAll(/(?<=--(?:max|min|attempt|time)-[a-z-]{1,20}[= ])[A-Z][A-Z_]{3,}(?=\s)/g, '${$&}');
}

export function codeBlocks(page: string): CodeBlock[] {
  const parser = markdownIt('commonmark', { html: false }).disable(['inline', 'reference']);
  parser.block.ruler.before('code', 'count', ({ tokens }, line) => {
    if (tokens.length > MOST_TOKENS) throw tooDense(line + 1);
    return false;
  });
  if (page.split('\n', MOST_LINES).length === MOST_LINES) throw tooDense(MOST_LINES);
  return parser.parse(page, {}).flatMap(({ type, info, content, map }) => {
    if (type !== 'code_block' && type !== 'fence') return [];
    const language = info.trim().split(/\s/)[0] ?? '';
    return [{ language, text: content, firstLine: (map?.[0] ?? 0) + (type === 'fence' ? 2 : 1) }];
  });
}
