import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { posix } from 'node:path';

/** The declarations that `lib/index.ts` reaches, and no others: the rest name packages that a consumer does not have. */
export function declarations() {
  const ts = createRequire(import.meta.url)('typescript');
  const inputs = new Set(['lib/index.ts']);
  const files = {};
  for (const fileName of inputs) {
    const { outputText, diagnostics } = ts.transpileDeclaration(readFileSync(fileName, 'utf8'), { fileName });
    const [fault] = diagnostics;
    if (fault) throw new Error(`${fileName}: ${ts.flattenDiagnosticMessageText(fault.messageText, '\n')}`);
    if (!fileName.startsWith('lib/')) throw new Error(`The public types reach ${fileName}, which is outside lib/.`);
    files[fileName.replace(/^lib\/(.*)\.ts$/, 'dist/types/$1.d.ts')] = outputText;
    for (const { fileName: imported } of ts.preProcessFile(outputText).importedFiles) {
      if (imported.startsWith('.')) inputs.add(`${posix.join(posix.dirname(fileName), imported)}.ts`);
    }
  }
  return { inputs: [...inputs], files };
}
