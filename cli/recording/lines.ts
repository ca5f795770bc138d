import { createReadStream } from 'node:fs';
import { CliError, explain } from '../errors';

export interface TextLine {
  readonly number: number;
  /** Absent for a line that is too long, after which nothing more is read. */
  readonly text?: string;
  /** No line break follows it. */
  readonly isUnfinished?: boolean;
}

/** The largest reply, of 100 tasks, is far shorter. `readline` has no such limit, and would hold a huge line whole. */
export const LONGEST_LINE_MB = 16;

async function* chunksOf(path: string): AsyncGenerator<string> {
  try {
    yield* createReadStream(path, 'utf8');
  } catch (error) {
    throw new CliError(`Cannot read ${path}: ${explain(error)}`);
  }
}

/** The lines that are not blank, one at a time. Trimming also removes a byte order mark. */
export async function* linesOf(path: string): AsyncGenerator<TextLine> {
  let number = 1;
  let open = '';
  let followsReturn = false;
  for await (const chunk of chunksOf(path)) {
    // A CRLF that is split between two chunks is one line break.
    const pieces = (followsReturn ? chunk.replace(/^\n/, '') : chunk).split(/\r\n?|\n/);
    followsReturn = chunk.endsWith('\r');
    const rest = pieces.pop();
    for (const piece of pieces) {
      const text = (open + piece).trim();
      if (text) yield { number, text };
      open = '';
      number++;
    }
    open += rest;
    if (open.length > LONGEST_LINE_MB * 2 ** 20) return yield { number };
  }
  if (open.trim()) yield { number, text: open.trim(), isUnfinished: true };
}
