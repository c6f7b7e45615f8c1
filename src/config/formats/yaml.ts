import {
  Composer,
  type CST,
  isAlias,
  isMap,
  isScalar,
  isSeq,
  Lexer,
  LineCounter,
  Parser,
  type Scalar,
  type YAMLMap,
} from 'yaml';
import { type Excerpt, withLineStarts } from './excerpt.ts';
import type { Tree } from './tree.ts';
import { DEEPEST_NESTING, tooDeep, tooDense, Unreadable, type Used } from './unreadable-error.ts';

/** How many nodes a file's aliases may stand for. */
const MOST_ALIASED_NODES = 1_000_000;
/** More could take over 1 GB. */
const MOST_LEXEMES = 2_000_000;
/** A document takes as long as this many lexemes. */
const LEXEMES_PER_DOCUMENT = 30;
const CHARACTERS_PER_NODE = 64;

/** The library builds a double-quoted string one character at a time, and may make an error for each of these marks. */
function costOf(lexeme: string): number {
  if (lexeme.startsWith('"')) return 1 + lexeme.length / 8;
  return /^[,{[&!*]/.test(lexeme) ? 4 : 1;
}

/** The library's own loop, with a check that stops a deeply nested file before it costs much. */
function* tokensOf(text: string, lines: LineCounter, used: Used): Generator<CST.Token> {
  const parser = new Parser(lines.addNewLine);
  lines.addNewLine(0);
  for (const lexeme of new Lexer().lex(text)) {
    if ((used.lexemes += costOf(lexeme)) > MOST_LEXEMES) throw tooDense(lines.linePos(parser.offset).line);
    for (const token of parser.next(lexeme)) {
      if (token.type === 'error') {
        throw new Unreadable(`not valid YAML: ${token.message}`, lines.linePos(token.offset).line);
      }
      if (token.type === 'document') used.lexemes += LEXEMES_PER_DOCUMENT;
      yield token;
    }
    if (parser.stack.length > DEEPEST_NESTING) throw tooDeep(lines.linePos(parser.offset).line);
  }
  yield* parser.end();
}

/** Folding and indentation change only white space, so the other characters tie a scalar's text to its lines. */
function placeScalar(text: string, written: string, type: Scalar['type'], line: number): Excerpt {
  const isBlock = type === 'BLOCK_LITERAL' || type === 'BLOCK_FOLDED';
  let plain = isBlock ? written.slice(written.indexOf('\n') + 1) : written;
  if (type === 'QUOTE_SINGLE') plain = plain.slice(1).replaceAll("''", "'");
  if (type === 'QUOTE_DOUBLE') {
    plain = plain
      .slice(1)
      .replaceAll(/\\(x..|u....|U........|.?)/g, (_, code: string) => (/^[ntr \t]?$/.test(code) ? '' : 'x'));
  }
  return withLineStarts(text, line + Number(isBlock), () => {
    const visible = /\S/g;
    return plain.split('\n').map((each) => {
      const start = visible.lastIndex;
      for (let left = each.replaceAll(/\s/g, '').length; left > 0; left -= 1) {
        if (!visible.test(text)) visible.lastIndex = text.length;
      }
      return start;
    });
  });
}

class Converter {
  readonly #anchors = new Map<string, { readonly tree: Tree; readonly size: number }>();
  #nodes = 0;

  constructor(
    readonly text: string,
    readonly lines: LineCounter,
    readonly used: Used,
  ) {}

  #lineOf(node: unknown): number | undefined {
    const offset = isScalar(node) || isMap(node) || isSeq(node) || isAlias(node) ? node.range?.[0] : undefined;
    return offset === undefined ? undefined : this.lines.linePos(offset).line;
  }

  #membersOf(map: YAMLMap, line: number): Tree[] {
    const all = map.items.map(({ key, value }) => this.convert(value, String(key), this.#lineOf(key) ?? line));
    const own = all.filter(({ key }) => key !== '<<');
    if (own.length === all.length) return own;
    const inherited = all.filter(({ key }) => key === '<<').flatMap((merge) => merge.items ?? merge);
    const names = new Set(own.map(({ key }) => key));
    return [
      ...own,
      ...inherited.flatMap(({ members = [] }) => members).filter(({ key }) => !names.has(key) && names.add(key)),
    ];
  }

  #follow(anchor: string, key: string, line: number): Tree {
    const target = this.#anchors.get(anchor);
    if (!target) throw new Unreadable(`not valid YAML: no anchor &${anchor} is complete before this alias`, line);
    this.#nodes += target.size;
    this.used.aliasedNodes += target.size;
    if (this.used.aliasedNodes <= MOST_ALIASED_NODES) return { ...target.tree, key, line };
    throw new Unreadable('its YAML aliases stand for over a million values, the most that is read; use fewer', line);
  }

  #contentOf(node: unknown, line: number): Omit<Tree, 'key' | 'line'> {
    if (isSeq(node)) {
      return { tag: node.tag, items: node.items.map((item) => this.convert(item, '', this.#lineOf(item) ?? line)) };
    }
    // To YAML, a template's {{ value }} is a map with a map for its key.
    if (isMap(node)) {
      return isMap(node.items[0]?.key) ? { unknown: 'a template' } : { members: this.#membersOf(node, line) };
    }
    if (!isScalar(node)) return {};
    const text = node.source ?? '';
    const { type, range } = node;
    if (type === 'PLAIN' && /^(~|null|Null|NULL|)$/.test(text)) return {};
    const written = this.text.slice(range?.[0], range?.[1]);
    const ownLine = this.#lineOf(node) ?? line;
    if (ownLine === line && !written.includes('\n')) return { text, isBare: type === 'PLAIN' };
    return { text, placeText: () => placeScalar(text, written, type, ownLine) };
  }

  convert(node: unknown, key: string, line = this.#lineOf(node) ?? 1): Tree {
    if (isAlias(node)) return this.#follow(node.source, key, line);
    const before = this.#nodes;
    const tree = { key, line, ...this.#contentOf(node, line) };
    this.#nodes += 1 + Math.floor((key.length + (tree.text?.length ?? 0)) / CHARACTERS_PER_NODE);
    const anchor = isScalar(node) || isMap(node) || isSeq(node) ? node.anchor : undefined;
    if (anchor) this.#anchors.set(anchor, { tree, size: this.#nodes - before });
    return tree;
  }
}

/** Each document in turn, with every scalar as the text that was written. */
export function* yamlTrees(text: string, used: Used): Generator<Tree> {
  const lines = new LineCounter();
  const converter = new Converter(text, lines, used);
  // The library's search for repeated keys takes quadratic time; the blocks that we read are checked later.
  for (const document of new Composer({ schema: 'failsafe', uniqueKeys: false }).compose(tokensOf(text, lines, used))) {
    const [error] = document.errors;
    if (error) {
      throw new Unreadable(
        `not valid YAML: ${error.message}`,
        lines.linePos(Math.min(error.pos[0], text.length - 1)).line,
      );
    }
    yield converter.convert(document.contents, '');
  }
}
