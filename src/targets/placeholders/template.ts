// Text with places for the item: `{}`, `{+}` and, under --items, `{.name}`.
import { BadValue, quote } from '../../common/problems.ts';
import { type JsonPath, parseJsonPath } from '../../policy/json-test.ts';

/** Something that fills a placeholder: an item, or one of its fields. */
export interface Filling {
  /** Its bytes that are not UTF-8 are escaped. */
  readonly text: string;
  /** The same as a JSON value, under `--items`. */
  readonly json?: string | undefined;
}

export interface ItemData extends Filling {
  readonly fieldAt?: (path: JsonPath) => Filling | undefined;
}

export interface Placeholder {
  /** As it was typed. */
  readonly text: string;
  /** Undefined for `{}` and `{+}`. */
  readonly path: JsonPath | undefined;
  readonly keepsSlashes: boolean;
  /** Set in JSON, where it stands for a value and not for part of a string. */
  readonly isJsonValue?: boolean;
}

export type Template = readonly (string | Placeholder)[];
/** Gives the text that stands for a filling in one context. Throws BadValue if none can. */
export type Escaper = (filling: Filling, placeholder: Placeholder) => string;

export const WHOLE_ITEM: Placeholder = { text: '{}', path: undefined, keepsSlashes: false };
/** For checking a template before any item is read. A number fits in a host, a port, a path, a query and JSON. */
export const SAMPLE_ITEM: ItemData = { text: '1', json: '1', fieldAt: () => SAMPLE_ITEM };

export const placeholdersIn = (template: Template): Placeholder[] =>
  template.filter((part) => typeof part !== 'string');
export const hasPlaceholder = (template: Template): boolean => template.some((part) => typeof part !== 'string');
/** With each placeholder as `{}`. */
export const outlineOf = (template: Template): string =>
  template.map((part) => (typeof part === 'string' ? part : '{}')).join('');

const PLACEHOLDER = /(\{\+?(?:\.(?:"(?:[^"\\]|\\.)*"|[^{}"])*)?\})/;

/** Parses all of a job's templates, and remembers their placeholders. */
export class TemplateParser {
  readonly found: Placeholder[] = [];

  /** What there is to fill in: nothing without `--each`, and fields only with `--items`. */
  constructor(readonly offers: 'nothing' | 'item' | 'fields') {}

  #placeholderOf(text: string, isPath: boolean): Placeholder | string {
    const keepsSlashes = text[1] === '+';
    const pathText = text.slice(keepsSlashes ? 2 : 1, -1);
    if ((keepsSlashes && !isPath) || (pathText !== '' && this.offers !== 'fields')) return text;
    if (pathText === '') return { text, path: undefined, keepsSlashes };
    const { path, rest } = parseJsonPath(pathText);
    if (rest === '') return { text, path, keepsSlashes };
    throw new BadValue(`${quote(text)} is no placeholder; write it as {.id}, {.user.tags[0]} or {."first name"}`);
  }

  #split(text: string, isPath: boolean): Template {
    if (this.offers === 'nothing') return [text];
    const parts = text.split(PLACEHOLDER).map((part, index) => (index % 2 ? this.#placeholderOf(part, isPath) : part));
    return parts.filter((part) => part !== '');
  }

  /** Counts the placeholders of a template as used. */
  use(template: Template): Template {
    this.found.push(...placeholdersIn(template));
    return template;
  }

  /** These three throw BadValue. Only a URL or a file's name has `{+}`. */
  text(text: string): Template {
    return this.use(this.#split(text, false));
  }

  path(text: string): Template {
    return this.use(this.#split(text, true));
  }

  /** Outside a string, `{}` is an empty object. */
  json(text: string): Template {
    let state: 'outside' | 'string' | 'escape' = 'outside';
    const parts = this.#split(text, false).map((part) => {
      if (typeof part !== 'string') {
        if (state === 'escape') {
          throw new BadValue(`a backslash before ${part.text} would undo its escaping; write \\\\`);
        }
        if (state === 'string') return part;
        return part.path ? { ...part, isJsonValue: true } : part.text;
      }
      for (const character of part) {
        if (state === 'escape') state = 'string';
        else if (character === '"') state = state === 'string' ? 'outside' : 'string';
        else if (character === '\\' && state === 'string') state = 'escape';
      }
      return part;
    });
    return this.use(parts);
  }
}

/** Throws BadValue if the item lacks a field, or cannot stand in this context. */
export function fill(template: Template, item: ItemData, escape: Escaper): string {
  let text = '';
  for (const part of template) {
    if (typeof part === 'string') {
      text += part;
    } else {
      const filling = part.path?.length ? item.fieldAt?.(part.path) : item;
      if (!filling) throw new BadValue(`it has nothing for ${part.text}`);
      text += escape(filling, part);
    }
  }
  return text;
}
