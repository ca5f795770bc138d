/** Where the page goes. A file appears whole or not at all. */

import { randomUUID } from 'node:crypto';
import { constants, createWriteStream } from 'node:fs';
import { access, type FileHandle, open, realpath, rename, rm, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { getSystemErrorMap } from 'node:util';
import { CliError } from '../errors';

export type Destination = (chunks: AsyncIterable<string | Buffer>) => Promise<void>;

async function writing<T>(path: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    const reason = getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0)?.[1];
    throw reason ? new CliError(`Cannot write to ${path}: ${reason}.`) : error;
  }
}

/** Refuses a path that cannot be written at once, before a long read of the table. */
export async function destination(path: string): Promise<Destination> {
  if (path === '-') return (chunks) => pipeline(chunks, process.stdout, { end: false });
  const existing = await stat(path).catch(() => undefined);
  if (existing?.isDirectory() || /(^|\/)$/.test(path))
    throw new CliError(`Cannot write to ${path || '""'}: --output must name a file.`);
  // A rename would put a file in the place of a device or a pipe.
  if (existing && !existing.isFile()) return (chunks) => writing(path, () => pipeline(chunks, createWriteStream(path)));

  const file = existing ? await realpath(path) : path;
  await writing(path, async () => {
    await access(`${dirname(file)}/`, constants.W_OK);
    if (existing) await access(file, constants.W_OK);
  });
  return (chunks) =>
    writing(path, async () => {
      const draft = join(dirname(file), `.${randomUUID()}.tmp`);
      try {
        await pipeline(chunks, createWriteStream(draft, { flags: 'wx', mode: existing?.mode }));
        await rename(draft, file);
      } finally {
        await rm(draft, { force: true });
      }
    });
}

/** Holds text on disk. Its file has no name once it is open, so even a killed command leaves nothing behind. */
export class Spool {
  private constructor(private readonly file: FileHandle) {}

  static open(): Promise<Spool> {
    return writing(tmpdir(), async () => {
      const path = join(tmpdir(), `ecs-watchdog-${randomUUID()}`);
      const file = await open(path, 'wx+', 0o600);
      await rm(path);
      return new Spool(file);
    });
  }

  add(text: string): Promise<void> {
    return writing(tmpdir(), () => this.file.appendFile(text));
  }

  read(): AsyncIterable<Buffer> {
    return this.file.createReadStream({ start: 0 });
  }

  close(): Promise<void> {
    return this.file.close();
  }
}
