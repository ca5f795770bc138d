const { AsyncLocalStorage } = require('node:async_hooks');
const { setFlagsFromString } = require('node:v8');
const { constants, createContext } = require('node:vm');
const { TestEnvironment } = require('jest-environment-node');

// Each test file runs a fresh copy of the product, which Node 20 optimizes so eagerly that it costs more than it saves.
if (process.versions.v8.startsWith('11.')) setFlagsFromString('--interrupt-budget=1500000');

const SHARED_WITH_NODE = ['ArrayBuffer', 'Uint8Array', 'Symbol', 'console'];

/** Jest makes one for each test file and leaves it enabled, and each promise in the worker is then told of them all. */
const storages = new Set();
const { run } = AsyncLocalStorage.prototype;
AsyncLocalStorage.prototype.run = function (...values) {
  storages.add(this);
  return run.apply(this, values);
};

/**
 * Jest's Node environment with an ordinary global object. In Jest's own, every read of a global such as `Math` or
 * `Object` leaves V8 for an interceptor and a proxy, which makes the model and the rules several times slower.
 */
module.exports = class PlainGlobalsEnvironment extends TestEnvironment {
  constructor(config, context) {
    super(config, context);
    const global = createContext(constants.DONT_CONTEXTIFY);
    for (const key of Reflect.ownKeys(this.global)) {
      if (key in global && !SHARED_WITH_NODE.includes(key)) continue;
      Object.defineProperty(global, key, Object.getOwnPropertyDescriptor(this.global, key));
    }
    global.global = global;
    this.context = global;
    this.global = global;
    this.moduleMocker = new this.moduleMocker.constructor(global);
    this.fakeTimersModern = new this.fakeTimersModern.constructor({ config: config.projectConfig, global });
  }

  async teardown() {
    for (const storage of storages) storage.disable();
    storages.clear();
    await super.teardown();
  }
};
