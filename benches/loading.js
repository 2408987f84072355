// What a first visit downloads, how soon it can be used, and a page of ten embeds.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { brotliCompressSync } from "node:zlib";

import { bundle, compiled, run, STAGE, WASM_FEATURES, write } from "../tools/build/steps.js";
import { serve } from "../tools/server.js";
import { redeliver } from "../tests/browser/harness/steps.js";

const OTHER_SITE = `${STAGE}/bench`;
const RUNS = 7;

function buildBarePage() {
  run("wasm-bindgen", "--target=web", `--out-dir=${OTHER_SITE}`, compiled("page/bare.wasm"));
  run("wasm-opt", ...WASM_FEATURES, "-Oz", `${OTHER_SITE}/bare_bg.wasm`, "-o", `${OTHER_SITE}/bare_bg.wasm`);
  const glue = bundle(`${OTHER_SITE}/bare.js`, { minify: true, globalName: "glue" });
  write(`${OTHER_SITE}/bare.html`, `<!doctype html><body><script>${glue};glue.default({module_or_path:"bare_bg.wasm"})</script>`);
}

/** Runs in each frame. `usable` gives the clock after the first frame that has a Publish button was painted. */
function watchForUsable() {
  window.usable = new Promise((resolve) => {
    const observer = new MutationObserver(() => {
      if (!Array.from(document.querySelectorAll("button")).some((it) => it.textContent === "Publish")) return;
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(resolve));
    });
    observer.observe(document, { childList: true, subtree: true });
  }).then(() => performance.timeOrigin + performance.now());
}

/** Opens a page with an empty cache, and gives `measure` that page and the files it has asked for. */
async function visit(browser, url, measure) {
  const page = await browser.newPage({ viewport: { width: 1366, height: 768 } });
  const files = [];
  page.on("request", (request) => files.push(new URL(request.url()).pathname.replace(/\/$/, "/index.html")));
  await page.addInitScript(watchForUsable);
  await page.goto(url);
  return measure(page, files).finally(() => page.close());
}

async function msUntilUsable(page, frames = [page]) {
  const times = await Promise.all(frames.map((frame) => frame.evaluate(() => window.usable)));
  return Math.max(...times) - (await page.evaluate(() => performance.timeOrigin));
}

export default async function loading({ browser: launch, dist, site, median }) {
  const browser = await launch();
  const kB = (files) => Math.round(files.reduce((sum, file) => sum + brotliCompressSync(readFileSync(join(dist, file))).length, 0) / 1000);
  const firstVisit = await visit(browser, site.url, (page, files) => redeliver(page).then(() => kB(files)));

  buildBarePage();
  const embeds = (count) => `<!doctype html><script src="${site.url}embed.js"></script>
    <body style="display:grid;grid-template-columns:repeat(10,800px);zoom:.16">${"<warren-playground></warren-playground>".repeat(count)}`;
  for (const count of [1, 10]) write(`${OTHER_SITE}/embeds-${count}.html`, embeds(count));
  const other = await serve(OTHER_SITE);
  const usable = (url) => median(RUNS, () => visit(browser, url, (page) => msUntilUsable(page)));
  let wasmRequests;
  const embedded = (count) =>
    median(3, () => visit(browser, `${other.url.replace("127.0.0.1", "localhost")}embeds-${count}.html`, async (page, files) => {
      while (page.frames().filter((frame) => frame.url().endsWith("#embed")).length < count) await page.waitForEvent("framenavigated");
      const ms = await msUntilUsable(page, page.mainFrame().childFrames());
      wasmRequests = files.filter((file) => /core-/.test(file)).length;
      return ms;
    }));
  const [bare, warren] = [await usable(`${other.url}bare.html`), await usable(site.url)];
  const [one, ten] = [await embedded(1), await embedded(10)];
  other.close();

  const ratio = (a, b) => `${(a / b).toFixed(1)}× (${Math.round(a)} ms against ${Math.round(b)})`;
  return [
    { what: "First visit through publish, crash and ack, brotli", figure: `${firstVisit} kB`, target: "300 kB", met: firstVisit <= 300 },
    { what: "The rest of the page, for editing, dialogs, links and lessons", figure: `${kB(readdirSync(dist).filter((file) => /^rest-/.test(file)))} kB` },
    { what: "The worker, on first use", figure: `${kB(["sdk/worker.js", "sdk/warren.wasm"])} kB` },
    { what: "First usable frame, to a bare Yew page", figure: ratio(warren, bare), target: "2×", met: warren <= 2 * bare },
    { what: "Ten embeds on screen usable, to one", figure: ratio(ten, one), target: "12×", met: ten <= 12 * one },
    { what: "Downloads of the wasm for those ten", figure: wasmRequests, target: "1", met: wasmRequests === 1 },
  ];
}
