// <warren-playground>: a frame that loads when it nears the screen, and the postMessage API as methods and events.

const script = /** @type {HTMLScriptElement | null} */ (
  document.currentScript ?? document.querySelector('script[src$="embed.js"]')
);
/** Each option, and what is in force without its attribute. @type {Record<string, string>} */
const OPTIONS = {
  mode: "edit", panels: "all", controls: "few", theme: "auto", autoplay: "true", speed: "1", full: "true", presenter: "false",
};
const SOURCES = ["lesson", "example", "link", "src"];
/** Warren's page says that it is loading before its load event, so this only allows for a late message. */
const GREETING_MS = 3000;
const PATIENCE_MS = 60_000;
const TOO_SLOW = "The playground did not start within a minute.";

const styles = new CSSStyleSheet();
styles.replaceSync(`
:host { display: block; height: var(--warren-height, 500px); margin: 1em 0; border: 1px solid #8885; border-radius: 10px; overflow: hidden }
:host([hidden]) { display: none }
::slotted(iframe) { display: block; width: 100% !important; height: 100% !important; border: 0; color: color-mix(in oklab, currentcolor, currentcolor) }
`);

class WarrenPlayground extends HTMLElement {
  static observedAttributes = ["site", ...SOURCES, ...Object.keys(OPTIONS)];

  /** @type {HTMLIFrameElement | undefined} */
  #frame;
  /** The frame's origin, once it has said that it is ready. */
  #origin = "";
  /** Why there is no origin. */
  #stopped = "The playground is not in a page.";
  /** Gives up on a frame that does not start. @type {number | undefined} */
  #deadline;
  #hasGreeted = false;
  /** The frame has brought the reader's work through a reload. */
  #isResumed = false;
  /** The theme that the frame was last told to show. */
  #theme = "";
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
    this.#stop("The playground has left the page.");
  }

  /** @param {string} name @param {string | null} was @param {string | null} is */
  attributeChangedCallback(name, was, is) {
    if (!this.#frame || was === is) return;
    if (name === "site") {
      this.#stop("The playground has been given another site.");
      this.#start();
    } else if (SOURCES.includes(name)) {
      this.#loadOwn();
    } else {
      const change = () => this.#send("setOptions", { options: this.#options([name]) });
      // The reader keeps their work, but for an option that matters only as something opens.
      this.#announce(name === "autoplay" ? () => change().then(() => this.#sendOwn()) : change);
    }
  }

  /** @param {object} what One of scenario, lesson, example, link or text; also run, progress and options. */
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

  /** @param {object} options Some of mode, panels, controls, theme, autoplay, speed, full and presenter. */
  setOptions(options) {
    return this.#command("setOptions", { options });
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
    // A folder may be named without its final slash.
    if (!/(\/|\.html?|\.m?js)$/.test(site.pathname)) site.pathname += "/";
    const src = new URL("./#embed", site).href.replace(/^(file:.*)#/, "$1warren.html#");
    // In the light tree, where frames can find each other and share one download.
    this.#frame = Object.assign(document.createElement("iframe"), {
      slot: "frame",
      title: this.title || "RabbitMQ playground",
      allow: "clipboard-write",
      src,
      onload: () => this.#hasGreeted || this.#giveUpAfter(GREETING_MS, `There is no Warren at ${src.split("#")[0]}.`),
    });
    this.#hasGreeted = false;
    this.#giveUpAfter(PATIENCE_MS, TOO_SLOW);
    this.#queue = this.#answerTo(0).catch(() => {});
    this.append(this.#frame);
    this.#followTheme();
    this.#loadOwn();
  }

  /** @param {string} message */
  #stop(message) {
    this.#frame?.remove();
    this.#frame = undefined;
    this.#fail(message);
  }

  /** @param {number} ms @param {string} message */
  #giveUpAfter(ms, message) {
    clearTimeout(this.#deadline);
    this.#deadline = window.setTimeout(() => {
      this.#fail(message);
      this.#emit("error", { message, fatal: true });
    }, ms);
  }

  /** A page whose text is light is a dark page. */
  #wantedTheme() {
    const lightness = this.#frame ? Number(getComputedStyle(this.#frame).color.match(/[\d.]+/)?.[0]) : 0;
    const theme = this.getAttribute("theme") ?? "auto";
    return theme !== "auto" ? theme : lightness > 0.65 ? "dark" : "light";
  }

  /** The frame is told in words too, because not every browser passes `color-scheme` on to it. */
  #followTheme() {
    if (!this.#frame) return;
    const theme = (this.#frame.style.colorScheme = this.#wantedTheme());
    if (!this.#origin || theme === this.#theme) return;
    this.#theme = theme;
    this.#command("setOptions", { options: { theme } }).catch(() => {});
  }

  /** @param {string[]} names */
  #options(names) {
    const options = Object.fromEntries(names.map((name) => [name, this.getAttribute(name) ?? OPTIONS[name]]));
    if (names.includes("theme")) options.theme = this.#theme = this.#wantedTheme();
    this.#followTheme();
    return options;
  }

  /** What the attributes or the content say to open. */
  async #source() {
    const [lesson, example, link, src] = SOURCES.map((name) => this.getAttribute(name));
    if (lesson) return { lesson };
    if (example) return { example };
    if (link) return { link };
    if (!src) return this.textContent.trim() ? { text: this.textContent } : { example: true };
    // The frame may request nothing outside its own site, so the host fetches the file.
    let status = "no answer";
    try {
      const response = await fetch(src, { signal: AbortSignal.timeout(PATIENCE_MS) });
      if (response.ok) return { text: await response.text() };
      status = String(response.status);
    } catch {
      // The connection failed or stalled, which `status` says already.
    }
    return { failure: `${src} could not be loaded (${status}).` };
  }

  #loadOwn() {
    this.#announce(() => this.#sendOwn());
  }

  async #sendOwn() {
    const set = Object.keys(OPTIONS).filter((name) => name === "theme" || this.hasAttribute(name));
    return this.#send("load", { ...(await this.#source()), options: this.#options(set) });
  }

  /** @param {() => Promise<unknown>} job It runs in its turn. Its failure has been sent as an error event. */
  #announce(job) {
    this.#queue = this.#queue.then(job).then((detail) => this.#emit("ready", detail), () => {});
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
    if (!this.#origin) throw new Error(this.#stopped);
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
    if (event === "loading") this.#greet();
    else if (event === "ready") this.#ready(origin, detail);
    else if (event) this.#emit(event, detail);
    if (event === "resize") this.style.setProperty("--warren-height", `${detail.height}px`);
    if (detail?.fatal) this.#fail(detail.message);
    if (error) this.#waiting.get(id)?.reject(new Error(error));
    else this.#waiting.get(id)?.resolve(result);
    this.#waiting.delete(id);
  }

  #greet() {
    // The frame has been reloaded, and has forgotten what it was asked.
    if (this.#origin) {
      this.#fail("The playground was reloaded.");
      this.#queue = this.#answerTo(0).catch(() => {});
      this.#announce(async () => (this.#isResumed ? this.#send("setOptions") : this.#sendOwn()));
    }
    this.#hasGreeted = true;
    this.#giveUpAfter(PATIENCE_MS, TOO_SLOW);
  }

  /** @param {string} origin @param {{resumed?: boolean}} detail */
  #ready(origin, { resumed = false }) {
    this.#isResumed = resumed;
    clearTimeout(this.#deadline);
    this.#origin = /^http/.test(origin) ? origin : "*";
    // It has come after all, when nothing was waiting for it any more.
    if (!this.#waiting.has(0)) this.#loadOwn();
  }

  /** @param {string} type @param {unknown} detail */
  #emit(type, detail) {
    this.dispatchEvent(new CustomEvent(type, { detail }));
  }

  /** @param {string} message */
  #fail(message) {
    clearTimeout(this.#deadline);
    this.#origin = "";
    this.#stopped = message;
    this.#waiting.forEach(({ reject }) => reject(new Error(message)));
    this.#waiting.clear();
  }
}

if (!customElements.get("warren-playground")) customElements.define("warren-playground", WarrenPlayground);
