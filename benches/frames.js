// Frame rates under load, each as a share of the idle page's rate in the same browser.
import { estate, line } from "../tests/browser/board.js";

const SECONDS = 3;
const RUNS = 3;

/** Runs in the page: frames a second, and the longest task in milliseconds. */
function watchFrames(seconds) {
  const { PerformanceObserver, performance, requestAnimationFrame } = globalThis;
  let [frames, longest] = [0, 0];
  new PerformanceObserver((tasks) => (longest = Math.max(longest, ...tasks.getEntries().map((it) => it.duration)))).observe({ type: "longtask" });
  const start = performance.now();
  return new Promise((resolve) => {
    const count = () => {
      const elapsed = (performance.now() - start) / 1000;
      if (elapsed >= seconds) return resolve({ rate: frames / elapsed, longest });
      frames++;
      requestAnimationFrame(count);
    };
    requestAnimationFrame(count);
  });
}

/** A steady stream that keeps `count` publishes on a slow wire. */
const inFlight = (count) =>
  line({
    latency_ms: 4000,
    publisher: { confirms: "off", properties: {}, count: count * 100, every_ms: 20, burst: count / 200 },
    consumer: { ack: "auto", work_ms: 0 },
  });

/** Every cell of the card changes about twice a second. */
const fleet = line({
  publisher: { confirms: "off", properties: {}, count: 1_000_000, every_ms: 10, burst: 10 },
  consumer: { instances: 1000, ack: "after-work", prefetch: 2, work_ms: 200, work_max_ms: 1400 },
});

async function holdAndCircle(page, [x, y], going) {
  await page.mouse.move(x, y);
  await page.mouse.down();
  for (let turn = 0; going(); turn += 0.06) await page.mouse.move(x + 200 * Math.sin(turn), y + 100 * (1 - Math.cos(turn)));
  await page.mouse.up();
}

const gestures = {
  Pan: (page, going) => holdAndCircle(page, [500, 70], going),
  async Zoom(page, going) {
    await page.mouse.move(500, 350);
    for (let notch = 0; going(); notch++) await page.mouse.wheel(0, notch % 120 < 60 ? -20 : 20);
  },
  async Drag(page, going) {
    const { x, y, width, height } = await page.getByRole("group", { name: "queue s44.work" }).boundingBox();
    await holdAndCircle(page, [x + width / 2, y + height / 2], going);
  },
};

export default async function (bench) {
  const browser = await bench.browser();

  async function measure(scenario, warmUpMs, gesture) {
    const runs = [];
    for (let run = 0; run < RUNS; run++) {
      const page = await browser.newPage({ viewport: { width: 1366, height: 768 } });
      await page.goto(bench.site.url + (await bench.sdk.encodeLink({ warren: 1, ...scenario })));
      await page.locator(".card").first().waitFor();
      // The overview would fold 500 nodes into five.
      for (const overview of await page.getByRole("button", { name: "Overview", pressed: true }).all()) await overview.click();
      await page.waitForTimeout(warmUpMs);
      let going = true;
      const watching = page.evaluate(watchFrames, SECONDS).finally(() => (going = false));
      await gesture?.(page, () => going);
      runs.push({ ...(await watching), clock: await page.locator(".clock").textContent() });
      await page.close();
    }
    return runs.sort((a, b) => a.rate - b.rate)[Math.floor(RUNS / 2)];
  }

  const idle = await measure(line(), 500);
  const row = (what, { rate, longest, clock }, share, longestAllowed) => ({
    what,
    figure: `${(rate / idle.rate).toFixed(2)} of idle (${rate.toFixed(0)} fps), ${longest ? `longest task ${longest} ms` : "no task over 50 ms"}, played to ${clock}`,
    target: `${share} of idle${longestAllowed ? `, no task over ${longestAllowed} ms` : ""}`,
    met: rate >= share * idle.rate && longest <= (longestAllowed ?? Infinity),
  });
  const rows = [
    { what: "Idle page", figure: `${idle.rate.toFixed(0)} fps` },
    row("10,000 messages in flight", await measure(inFlight(10_000), 4500), 0.9, 50),
    row("100,000 messages in flight", await measure(inFlight(100_000), 4500), 0.8),
    row("1,000 instances, 1,000 messages a second", await measure(fleet, 2000), 0.9, 50),
  ];
  const openResults = (page) => page.getByRole("button", { name: "Results", exact: true }).click();
  rows.push(row("The same with Results open", await measure(fleet, 2000, openResults), 0.9));
  const busy = estate(100, { count: 100_000, every_ms: 500 });
  for (const [name, gesture] of Object.entries(gestures)) {
    rows.push(row(`${name} at 500 nodes, 200 messages a second`, await measure(busy, 1500, gesture), 0.9));
  }
  return rows;
}
