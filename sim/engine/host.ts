import { runInThisContext } from 'node:vm';

/** Node's own global object. Under Jest it is not `globalThis`, whose every read is slow. */
export const host: typeof globalThis = runInThisContext('globalThis');

/** Node's own `require`, which Jest's module registry does not see. */
export const hostRequire: NodeJS.Require = host.process.getBuiltinModule('node:module').createRequire(__filename);

type ModuleFactory = (scope: object, module: { exports: unknown }) => void;

const factories = new Map<string, ModuleFactory>();

/**
 * Runs a fresh copy of a CommonJS module in which the members of `scope` shadow the globals. The source is read and
 * compiled once for each `filename`.
 */
export function instantiate<Exports>(
  filename: string,
  readSource: () => string,
  scope: { require(id: string): unknown },
): Exports {
  const names = Object.keys(scope).join();
  const key = `${filename}(${names})`;
  let factory = factories.get(key);
  if (!factory) {
    // The SDK loads `node:http` with `import()`, which would go around the scope's `require`.
    const source = readSource().replace(/\bimport\((["'][\w:/]+["'])\)/g, '(async()=>require($1))()');
    const wrapped = `(({${names}},module)=>(function(exports){${source}\n})(module.exports))`;
    factory = runInThisContext(wrapped, { filename }) as ModuleFactory;
    factories.set(key, factory);
  }
  const module = { exports: {} };
  factory(scope, module);
  return module.exports as Exports;
}
