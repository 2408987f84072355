// The page's end of the sandbox: a frame with no origin, in which nothing can be requested, stored or evaluated.
import { frameScript } from "#runtimes";

import { Watchdog } from "./watchdog.js";

/** @import { Answer, Language, Order } from "./types.js" */

/** The frame also inherits the page's policy, which names the one script that may run in it. */
const POLICY = "default-src 'none'; script-src 'unsafe-inline' 'wasm-unsafe-eval'; worker-src blob:";
const OPENING_PATIENCE_MS = 60_000;

export class Sandbox {
  #frame = Object.assign(document.createElement("iframe"), { hidden: true, title: "Sandbox for programs" });
  #port;
  /** @type {Map<number, (answer: Answer) => void>} */
  #listeners = new Map();
  #spawned = 0;
  #onLost;
  /** Why it is of no more use. @type {string | undefined} */
  #failure;
  watchdog = new Watchdog(() => this.#open({ order: "pace" }), () => this.#lose("the browser has ended the sandbox"));

  /** @param {() => void} onLost The sandbox is of no more use, and its workers are about to fail. */
  constructor(onLost) {
    const { port1, port2 } = new MessageChannel();
    this.#port = port1;
    this.#onLost = onLost;
    const deadline = setTimeout(() => this.#lose("the sandbox could not start"), OPENING_PATIENCE_MS);
    port1.onmessage = ({ data: { id, failure } }) => {
      clearTimeout(deadline);
      this.#listeners.get(id)?.({ failure });
    };
    this.#frame.sandbox = "allow-scripts";
    this.#frame.srcdoc = `<meta http-equiv="Content-Security-Policy" content="${POLICY}"><script>${frameScript}</script>`;
    this.#frame.addEventListener("load", () => this.#frame.contentWindow?.postMessage(null, "*", [port2]), { once: true });
    document.head.append(this.#frame);
  }

  /** @param {Language} language @param {[string, Blob][]} files */
  install(language, files) {
    this.#port.postMessage({ order: "install", language, files });
  }

  /**
   * Starts a worker, which the page then talks to directly.
   * @param {Language} language
   * @param {(answer: Answer) => void} listen
   */
  spawn(language, listen) {
    const id = ++this.#spawned;
    const port = this.#open({ order: "spawn", id, language });
    this.#listeners.set(id, listen);
    const failure = this.#failure;
    if (failure) queueMicrotask(() => listen({ failure }));
    port.onmessage = ({ data }) => this.#listeners.get(id)?.(data);
    return {
      /** @param {Order} order */
      send: (order) => port.postMessage(order),
      end: () => {
        this.#listeners.delete(id);
        port.close();
        this.#port.postMessage({ order: "end", id });
      },
    };
  }

  /** @param {object} order */
  #open(order) {
    const { port1, port2 } = new MessageChannel();
    this.#port.postMessage(order, [port2]);
    return port1;
  }

  /** @param {string} failure */
  #lose(failure) {
    this.#failure = failure;
    this.#frame.remove();
    this.#onLost();
    for (const listen of [...this.#listeners.values()]) listen({ failure });
  }
}
