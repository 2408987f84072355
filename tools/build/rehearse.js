// Plays a first visit in a simulated browser, to learn which of the wasm's functions it needs.
import { setImmediate } from "node:timers/promises";

import { JSDOM } from "jsdom";

const SCREENS = [
  { width: 1366, height: 768, framed: false },
  { width: 390, height: 844, framed: false },
  { width: 800, height: 500, framed: true },
];

/** Pressing while a message is on its way runs other code than pressing once all is still. */
const PACES = [
  { frameMs: 16, pauseMs: 0 },
  { frameMs: 16, pauseMs: 150 },
  { frameMs: 120, pauseMs: 360 },
  { frameMs: 50, pauseMs: 800 },
  { frameMs: 50, pauseMs: 4000 },
];
const PATIENCE_MS = 12_000;

export const VISITS = SCREENS.flatMap((screen) => PACES.map((pace) => ({ ...screen, ...pace })));

const JOURNEY = [
  ["publisher shop", "Publish"],
  ["consumer worker-1", "Crash"],
  ["consumer worker-2", "Ack"],
  ["consumer worker-1", "Restart"],
  ...Array(6).fill(["publisher shop", "Publish"]),
  ...["Work", "Ack", "Nack", "Reject"].map((label) => ["consumer worker-1", label]),
  ["transport", "Pause"],
  ["transport", "Play"],
];

export const REHEARSED_BUTTONS = [...new Set(JOURNEY.map(([, label]) => label))];

const POINTING = ["pointerover", "pointermove", "pointerdown", "mousedown", "focusin", "pointerup", "click", "focusout", "pointerout"];

/**
 * Adds what jsdom lacks: layout, a canvas and observers. Time passes only by the function returned, so that every
 * build rehearses alike.
 * @param {import("jsdom").DOMWindow} window
 * @param {typeof VISITS[number]} visit
 */
function furnish(window, { width, height, framed, frameMs }) {
  let now = 0;
  let lastId = 0;
  /** @type {Map<number, {at: number, call: (now: number) => void}>} */
  const timers = new Map();
  /** @param {(now: number) => void} call */
  const later = (call, ms = 0) => (timers.set(++lastId, { at: now + ms, call }), lastId);
  /** @param {number} id */
  const cancel = (id) => timers.delete(id);
  /** @param {(entries: object[]) => void} call */
  function Observer(call) {
    return { observe: () => later(() => call([{ isIntersecting: true }])), disconnect() {} };
  }
  Object.assign(window, {
    ...{ setTimeout: later, clearTimeout: cancel, requestAnimationFrame: later, cancelAnimationFrame: cancel },
    ...{ WebAssembly, TextEncoder, TextDecoder, ResizeObserver: Observer, IntersectionObserver: Observer },
    matchMedia: () => Object.assign(new window.EventTarget(), { matches: false }),
    warrenLoader: { instantiated() {}, crashed: console.error },
  });
  window.performance.now = () => now;
  if (framed) Object.defineProperty(window, "parent", { value: { postMessage() {} } });
  Object.defineProperties(window.HTMLElement.prototype, {
    clientWidth: { value: width },
    clientHeight: { value: height },
    setPointerCapture: { value() {} },
  });
  Object.defineProperty(window.HTMLCanvasElement.prototype, "getContext", {
    value: () => new Proxy({}, { get: () => () => {} }),
  });
  /** @param {number} ms @param {() => unknown} [isOver] */
  return async function play(ms, isOver) {
    const end = now + ms;
    for (await setImmediate(); now < end && !isOver?.(); await setImmediate()) {
      now += frameMs;
      for (const [id, { at, call }] of [...timers]) if (at <= now && timers.delete(id)) call(now);
    }
  };
}

/**
 * @param {string} glue wasm-bindgen's JavaScript, as a script that defines `glue`.
 * @param {WebAssembly.Module} wasm Instrumented by wasm-split.
 * @param {typeof VISITS[number]} visit
 * @returns {Promise<Uint8Array>} The profile.
 */
export async function rehearse(glue, wasm, visit) {
  const { window } = new JSDOM('<div id="app"></div>', { url: "http://localhost/", runScripts: "outside-only" });
  const play = furnish(window, visit);
  const start = /** @type {(module: WebAssembly.Module) => Record<string, any>} */ (
    window.eval(`${glue}; (module) => glue.initSync({ module })`)
  );
  const exports = start(wasm);
  for (const [group, label] of JOURNEY) {
    const find = () =>
      Array.from(window.document.querySelectorAll(`[aria-label="${group}"] button`)).find(
        (it) => it.textContent === label || it.getAttribute("aria-label") === label,
      );
    await play(PATIENCE_MS, find);
    await play(visit.pauseMs);
    const button = find();
    if (!button) throw new Error(`The first visit's rehearsal found no ${label} button in ${group}.`);
    for (const type of POINTING) {
      const event = new window.MouseEvent(type, { bubbles: true, cancelable: true });
      button.dispatchEvent(Object.assign(event, { pointerId: 1, isPrimary: true }));
    }
  }
  for (const type of ["resize", "visibilitychange", "pagehide"]) {
    window.document.dispatchEvent(new window.Event(type, { bubbles: true }));
  }
  await play(PATIENCE_MS);

  const memory = Object.values(exports).find((it) => it instanceof WebAssembly.Memory);
  if (!memory) throw new Error("The page's wasm exports no memory.");
  const spare = memory.grow(4) * 2 ** 16;
  const length = exports.__write_profile(spare, 4 * 2 ** 16);
  return new Uint8Array(memory.buffer, spare, length);
}
