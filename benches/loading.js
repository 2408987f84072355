// What opening a link downloads, how soon it can be used, and a page of ten embeds.
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { brotliCompressSync } from "node:zlib";

import { bundle, compiled, optimise, run, STAGE, write } from "../tools/build/steps.js";
import { serve } from "../tools/server.js";
import { pipeline } from "../tests/browser/harness/steps.js";

const OTHER_SITE = `${STAGE}/bench`;
const RUNS = 7;
const TEN_MBIT = { offline: false, latency: 40, downloadThroughput: 10e6 / 8, uploadThroughput: 10e6 / 8 };

/** The site as a host that compresses would send it. */
async function serveBrotli(dist) {
  const packed = new Map();
  const server = createServer(({ url }, response) => {
    const file = url === "/" ? "index.html" : url;
    if (!packed.has(file)) packed.set(file, brotliCompressSync(readFileSync(join(dist, file))));
    const type = file.endsWith(".html") ? "text/html" : "application/octet-stream";
    response.writeHead(200, { "content-encoding": "br", "content-type": type }).end(packed.get(file));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const sentKb = () => Math.round([...packed.values()].reduce((sum, body) => sum + body.length, 0) / 1000);
  return { url: `http://127.0.0.1:${server.address().port}/`, sentKb, close: () => server.close() };
}

function buildBarePage() {
  run("wasm-bindgen", "--target=web", `--out-dir=${OTHER_SITE}`, compiled("page/bare.wasm"));
  optimise(`${OTHER_SITE}/bare_bg.wasm`, "-Oz");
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
async function visit(browser, url, measure, network) {
  const page = await browser.newPage({ viewport: { width: 1366, height: 768 } });
  const files = [];
  page.on("request", (request) => files.push(new URL(request.url()).pathname.replace(/\/$/, "/index.html")));
  await page.addInitScript(watchForUsable);
  if (network) await (await page.context().newCDPSession(page)).send("Network.emulateNetworkConditions", network);
  await page.goto(url);
  return measure(page, files).finally(() => page.close());
}

async function msUntilUsable(page, frames = [page]) {
  const times = await Promise.all(frames.map((frame) => frame.evaluate(() => window.usable)));
  return Math.max(...times) - (await page.evaluate(() => performance.timeOrigin));
}

export default async function loading({ browser: launch, dist, sdk, site, median }) {
  const browser = await launch();
  const compressing = await serveBrotli(dist);
  const link = compressing.url + (await sdk.encodeLink(pipeline("linked")));
  const linkMs = await median(RUNS, () => visit(browser, link, (page) => msUntilUsable(page), TEN_MBIT));
  const linkKb = compressing.sentKb();
  compressing.close();
  const worker = readdirSync(join(dist, "files")).filter((file) => file.startsWith("worker-"));
  const workerBytes = worker.reduce((sum, file) => sum + brotliCompressSync(readFileSync(join(dist, "files", file))).length, 0);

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
      wasmRequests = files.filter((file) => file.endsWith(".wasm")).length;
      return ms;
    }));
  const [bare, warren] = [await usable(`${other.url}bare.html`), await usable(site.url)];
  const [one, ten] = [await embedded(1), await embedded(10)];
  other.close();

  const ratio = (a, b) => `${(a / b).toFixed(1)}× (${Math.round(a)} ms against ${Math.round(b)})`;
  return [
    { what: "Opening a link downloads, brotli", figure: `${linkKb} kB`, target: "650 kB", met: linkKb <= 650 },
    { what: "That link is usable, at 10 Mbit/s and 40 ms", figure: `${Math.round(linkMs)} ms`, target: "1,500 ms", met: linkMs <= 1500 },
    { what: "The worker, on first use", figure: `${Math.round(workerBytes / 1000)} kB` },
    { what: "First usable frame, to a bare Yew page", figure: ratio(warren, bare), target: "2×", met: warren <= 2 * bare },
    { what: "Ten embeds on screen usable, to one", figure: ratio(ten, one), target: "12×", met: ten <= 12 * one },
    { what: "Downloads of the wasm for those ten", figure: wasmRequests, target: "1", met: wasmRequests === 1 },
  ];
}
