// An interpreter's glue reads the worker's globals. These make them say what the host says, on every machine alike.
import { EPOCH_MS } from "./host.js";
import { MEMORY_BYTES } from "./limits.js";

/** The sandbox's policy and origin already refuse most of these. A broadcast would reach other programs. */
const WAYS_OUT = [
  ...["fetch", "XMLHttpRequest", "WebSocket", "WebSocketStream", "WebTransport", "EventSource", "importScripts", "Worker"],
  ...["BroadcastChannel", "postMessage", "indexedDB", "caches", "navigator", "Notification", "FontFace"],
];

/** @param {() => import("./host.js").Host} host */
export function followHost(host) {
  globalThis.Date = new Proxy(Date, {
    construct(Real, args, target) {
      const time = args.length === 1 ? args[0] : args.length === 0 ? host().now() : Reflect.apply(Real.UTC, Real, args);
      return Reflect.construct(Real, [time], target);
    },
  });
  for (const name of Object.getOwnPropertyNames(Date.prototype).filter((name) => /^[gs]etUTC/.test(name))) {
    Reflect.set(Date.prototype, name.replace("UTC", ""), Reflect.get(Date.prototype, name));
  }
  Date.prototype.getTimezoneOffset = () => 0;
  Date.now = () => host().now();
  performance.now = () => host().now() - EPOCH_MS;
  Math.random = () => new DataView(host().random(new Uint8Array(4)).buffer).getUint32(0) / 2 ** 32;
  crypto.getRandomValues = (view) => {
    host().random(new Uint8Array(view.buffer, view.byteOffset, view.byteLength));
    return view;
  };
  const { grow } = WebAssembly.Memory.prototype;
  WebAssembly.Memory.prototype.grow = function (pages) {
    if (this.buffer.byteLength + Number(pages) * 2 ** 16 > MEMORY_BYTES) host().stop("memory");
    return grow.call(this, pages);
  };
}

export function closeWaysOut() {
  for (let owner = globalThis; owner; owner = Object.getPrototypeOf(owner)) {
    for (const name of WAYS_OUT) Reflect.deleteProperty(owner, name);
  }
}
