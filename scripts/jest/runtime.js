const { Script } = require('node:vm');
const { default: Runtime } = require('jest-runtime');

const LOADED_ONCE = /^(aws-cdk-lib|constructs|cdk-nag|asl-validator)(\/|$)/;

/** By file name. A script can run in any context, and keeps the functions that V8 has compiled so far. */
const compiled = new Map();

function scriptOf(source, filename, parameters) {
  if (compiled.get(filename)?.source !== source) {
    const wrapped = `(function(${parameters}){\n${source.replace(/^#!/, '//')}\n})`;
    compiled.set(filename, { source, script: new Script(wrapped, { filename, lineOffset: -1 }) });
  }
  return compiled.get(filename).script;
}

/** Jest compiles and runs every module afresh for each test file. Here a worker compiles each once, and runs the largest once. */
module.exports = class SharedLibrariesRuntime extends Runtime {
  constructor(config, environment, ...others) {
    super(config, environment, ...others);
    const { executor } = this;
    executor.compile = (source, filename) =>
      scriptOf(source, filename, executor.injectedModuleParameters).runInContext(environment.getVmContext());
  }

  requireModuleOrMock(from, name) {
    return LOADED_ONCE.test(name) ? require(name) : super.requireModuleOrMock(from, name);
  }
};
