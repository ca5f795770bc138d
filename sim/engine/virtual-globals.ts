import { host } from './host';

export interface Timeline {
  now(): number;
  after(delay: number, action: () => void): () => void;
}

class VirtualTimer {
  cancel = (): void => {};

  ref(): this {
    return this;
  }

  unref(): this {
    return this;
  }
}

type Callback = (...values: unknown[]) => void;
type SetTimer = (callback: Callback, delay?: number, ...values: unknown[]) => VirtualTimer;

export interface VirtualGlobals {
  readonly Date: DateConstructor;
  readonly Math: Math;
  readonly AbortSignal: typeof AbortSignal;
  readonly performance: { now(): number };
  readonly setTimeout: SetTimer;
  readonly setInterval: SetTimer;
  setImmediate(callback: Callback, ...values: unknown[]): VirtualTimer;
  clearTimeout(timer: unknown): void;
  clearInterval(timer: unknown): void;
  clearImmediate(timer: unknown): void;
}

/** Stand-ins for the globals through which code sees time and chance. */
export function virtualGlobals(timeline: Timeline, random: () => number): VirtualGlobals {
  const origin = timeline.now();
  const now = (): number => Math.floor(timeline.now());
  const timer =
    (repeats: boolean): SetTimer =>
    (callback, delay, ...values) => {
      const handle = new VirtualTimer();
      const arm = (): void => {
        handle.cancel = timeline.after(Math.max(1, Math.ceil(delay || 0)), () => {
          if (repeats) arm();
          callback(...values);
        });
      };
      arm();
      return handle;
    };
  const setTimeout = timer(false);
  const clear = (handle: unknown): void => {
    if (handle instanceof VirtualTimer) handle.cancel();
  };
  const timeoutSignal = (delay: number): AbortSignal => {
    const controller = new host.AbortController();
    const reason = new host.DOMException('The operation was aborted due to timeout', 'TimeoutError');
    setTimeout(() => controller.abort(reason), delay);
    return controller.signal;
  };

  return {
    Date: new Proxy(host.Date, {
      construct: (target, values, subclass) => Reflect.construct(target, values.length ? values : [now()], subclass),
      get: (target, key) => (key === 'now' ? now : Reflect.get(target, key)),
    }),
    Math: Object.create(host.Math, { random: { value: random } }),
    AbortSignal: new Proxy(host.AbortSignal, {
      get: (target, key) => (key === 'timeout' ? timeoutSignal : Reflect.get(target, key)),
    }),
    performance: { now: () => timeline.now() - origin },
    setTimeout,
    setInterval: timer(true),
    setImmediate: (callback, ...values) => setTimeout(callback, 0, ...values),
    clearTimeout: clear,
    clearInterval: clear,
    clearImmediate: clear,
  };
}
