import { BadValue, quote, UsageError } from '../common/problems.ts';
import { readWhole } from '../system/files.ts';
import type * as Text from '../system/text.ts';
import { type HeaderEdit, parseHeader } from './headers.ts';

/** Headers as they were given, a file of them, or a token. The last two are read for each attempt, so they can be renewed. */
export type HeaderSource =
  { readonly edits: readonly HeaderEdit[] } | { readonly path: string } | { readonly bearer: string };

/** Throws BadValue. */
export function readHeaderFile(path: string): HeaderEdit[] {
  // Not an import, so that a request without such a file does not load the decoder.
  const { textOf }: typeof Text = require('../system/text.ts');
  try {
    const lines = textOf(readWhole(path)).split('\n');
    return lines.filter((line) => !/^\s*(#|$)/.test(line)).map(parseHeader);
  } catch (error) {
    throw error instanceof BadValue ? new BadValue(`--header ${quote(`@${path}`)}: ${error.message}`) : error;
  }
}

export function headersNow(sources: readonly HeaderSource[]): HeaderEdit[] {
  try {
    return sources.flatMap((source): readonly HeaderEdit[] => {
      if ('bearer' in source) return [['Authorization', `Bearer ${source.bearer}`]];
      return 'path' in source ? readHeaderFile(source.path) : source.edits;
    });
  } catch (error) {
    throw error instanceof BadValue ? new UsageError([error.message]) : error;
  }
}
