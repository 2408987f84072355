// <warren-playground>: a frame that loads when it nears the screen, and the postMessage API as methods and events.

const script = /** @type {HTMLScriptElement | null} */ (
  document.currentScript ?? document.querySelector('script[src$="embed.js"]')
);
const OPTIONS = ["mode", "panels", "theme", "autoplay", "speed"];
const SOURCES = ["lesson", "link", "src"];

const styles = new CSSStyleSheet();
styles.replaceSync(`
:host { display: block; height: var(--warren-height, 500px); margin: 1em 0; border: 1px solid #8885; border-radius: 10px; overflow: hidden }
:host([hidden]) { display: none }
::slotted(iframe) { display: block; width: 100% !important; height: 100% !important; border: 0; color: color-mix(in oklab, currentcolor, currentcolor) }
`);

class WarrenPlayground extends HTMLElement {
  static observedAttributes = [...SOURCES, ...OPTIONS];

  /** @type {HTMLIFrameElement | undefined} */
  #frame;
  /** The frame's origin, once it has said that it is ready. */
  #origin = "";
  /** @type {Map<number, {resolve: (result: unknown) => void, reject: (error: Error) => void}>} */
  #waiting = new Map();
  #asked = 0;
  /** Commands run in order, after the first load. @type {Promise<unknown>} */
  #queue = Promise.resolve();
  /** Undoes what connecting did. */
  #leave = new AbortController();

  constructor() {
    super();
    // Only the frame has a slot, so inline JSON is not shown.
    const shadow = this.attachShadow({ mode: "open" });
    shadow.adoptedStyleSheets = [styles];
    shadow.append(Object.assign(document.createElement("slot"), { name: "frame" }));
  }

  connectedCallback() {
    const { signal } = (this.#leave = new AbortController());
    const near = new IntersectionObserver((seen) => seen.some((it) => it.isIntersecting) && this.#start(), {
      rootMargin: "400px",
    });
    near.observe(this);
    const followTheme = () => this.#followTheme();
    const themed = new MutationObserver(followTheme);
    for (const root of [document.documentElement, document.body]) themed.observe(root, { attributes: true });
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", followTheme, { signal });
    // Hosts often fade from one theme to the other.
    addEventListener("transitionend", followTheme, { signal });
    addEventListener("message", (event) => this.#receive(event), { signal });
    signal.onabort = () => [near, themed].forEach((observer) => observer.disconnect());
  }

  disconnectedCallback() {
    this.#leave.abort();
    this.#frame?.remove();
    this.#frame = undefined;
    this.#fail("The playground has left the page.");
  }

  /** @param {string} _name @param {string | null} was @param {string | null} is */
  attributeChangedCallback(_name, was, is) {
    if (this.#frame && was !== is) this.#loadOwn();
  }

  /** @param {object} what One of scenario, lesson, link or text; also run, progress and options. */
  load(what) {
    return this.#command("load", what);
  }

  getState() {
    return this.#command("getState");
  }

  /** @param {object} state What `getState` gave. */
  setState(state) {
    return this.#command("setState", state);
  }

  play() {
    return this.#command("play");
  }

  pause() {
    return this.#command("pause");
  }

  step() {
    return this.#command("step");
  }

  reset() {
    return this.#command("reset");
  }

  /** @param {{action: string, target?: string, job?: string}} action */
  act(action) {
    return this.#command("act", { action });
  }

  #start() {
    if (this.#frame || !this.isConnected) return;
    // A copy of the page's HTML may have brought an old frame with it.
    this.querySelector("iframe")?.remove();
    const site = new URL(this.getAttribute("site") ?? script?.src ?? "", document.baseURI);
    // In the light tree, where frames can find each other and share one download.
    this.#frame = Object.assign(document.createElement("iframe"), {
      slot: "frame",
      title: this.title || "RabbitMQ playground",
      allow: "clipboard-write",
      src: new URL("./#embed", site).href.replace(/^(file:.*)#/, "$1warren.html#"),
    });
    this.#queue = this.#answerTo(0).catch(() => {});
    this.append(this.#frame);
    this.#followTheme();
    this.#loadOwn();
  }

  /** A page whose text is light is a dark page. */
  #followTheme() {
    if (!this.#frame) return;
    const lightness = Number(getComputedStyle(this.#frame).color.match(/[\d.]+/)?.[0]);
    const theme = this.getAttribute("theme") ?? "auto";
    this.#frame.style.colorScheme = theme !== "auto" ? theme : lightness > 0.65 ? "dark" : "light";
  }

  /** What the attributes or the content say to open. */
  async #source() {
    const [lesson, link, src] = SOURCES.map((name) => this.getAttribute(name));
    if (lesson) return { lesson };
    if (link) return { link };
    if (!src) return this.textContent.trim() ? { text: this.textContent } : { example: true };
    // The frame may request nothing outside its own site, so the host fetches the file.
    const response = await fetch(src).catch(() => undefined);
    if (!response?.ok) return { failure: `${src} could not be loaded (${response?.status ?? "no answer"}).` };
    return { text: await response.text() };
  }

  #loadOwn() {
    this.#followTheme();
    const set = OPTIONS.filter((name) => this.hasAttribute(name));
    const options = Object.fromEntries(set.map((name) => [name, this.getAttribute(name)]));
    // A failure has been shown in the frame and sent as an error event.
    this.#queue = this.#queue
      .then(async () => this.#send("load", { ...(await this.#source()), options }))
      .then((detail) => this.#emit("ready", detail), () => {});
  }

  /** @param {string} command @param {object} [fields] */
  #command(command, fields) {
    this.#start();
    const answer = this.#queue.then(() => this.#send(command, fields));
    this.#queue = answer.catch(() => {});
    return answer;
  }

  /** @param {string} command @param {object} [fields] */
  #send(command, fields) {
    if (!this.#origin) throw new Error("The playground is not running.");
    const id = ++this.#asked;
    this.#frame?.contentWindow?.postMessage({ ...fields, warren: 1, id, command }, this.#origin);
    return this.#answerTo(id);
  }

  /** @param {number} id The frame's first `ready` answers 0. */
  #answerTo(id) {
    return new Promise((resolve, reject) => this.#waiting.set(id, { resolve, reject }));
  }

  /** @param {MessageEvent} event */
  #receive({ source, origin, data }) {
    if (!this.#frame || source !== this.#frame.contentWindow || data?.warren !== 1) return;
    const { event, detail, result, error } = data;
    const id = event === "ready" ? 0 : data.id;
    if (event === "ready") this.#origin = /^http/.test(origin) ? origin : "*";
    else if (event) this.#emit(event, detail);
    if (event === "resize") this.style.setProperty("--warren-height", `${detail.height}px`);
    if (detail?.fatal) this.#fail(detail.message);
    if (error) this.#waiting.get(id)?.reject(new Error(error));
    else this.#waiting.get(id)?.resolve(result);
    this.#waiting.delete(id);
  }

  /** @param {string} type @param {unknown} detail */
  #emit(type, detail) {
    this.dispatchEvent(new CustomEvent(type, { detail }));
  }

  /** @param {string} message */
  #fail(message) {
    this.#origin = "";
    this.#waiting.forEach(({ reject }) => reject(new Error(message)));
    this.#waiting.clear();
  }
}

if (!customElements.get("warren-playground")) customElements.define("warren-playground", WarrenPlayground);
