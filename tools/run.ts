/** How every tool's command starts and ends. */

import { explain } from '../cli/errors';

process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true';

/** Exits when `main` ends, which also stops the programs that it started. It exits with 1 if `main` gives `false`. */
export async function runTool(main: (words: string[]) => Promise<unknown>, codeOnError = 1): Promise<void> {
  try {
    if ((await main(process.argv.slice(2))) === false) process.exitCode = 1;
  } catch (error) {
    console.error(error instanceof Error ? error.message : error);
    process.exitCode = codeOnError;
  }
  process.stdout.write('', () => process.exit());
}

/** For a tool that holds the product to the data in a folder. It exits with 2 if that cannot be read. */
export function runOnFolder(script: string, check: (folder: string) => Promise<boolean>): void {
  runTool(async ([folder, ...others]) => {
    if (!folder || others.length > 0) throw new Error(`error: Usage: npm run ${script} -- FOLDER`);
    return check(folder).catch((error: unknown) => Promise.reject(new Error(`error: ${explain(error)}`)));
  }, 2);
}
