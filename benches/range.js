// Try a range, from the press of its button until its last row shows, beside the same runs with no page or worker.
import { line } from "../tests/browser/board.js";

const JOBS = 3000;
const PREFETCHES = [1, 2, 10, 50, 250];
const INSTANCES = [1, 2, 5, 10, 20];
const POINTS = PREFETCHES.length * INSTANCES.length;
const LIMIT_SECONDS = 2;

/** The first message comes a day late, so the board itself is idle while the range runs. */
const design = (consumer) => ({
  warren: 1,
  ...line({
    publisher: { count: JOBS, start_ms: 86_400_000, every_ms: 2, confirms: "async", properties: { delivery_mode: 2 } },
    consumer: { ack: "after-work", work_ms: 5, work_max_ms: 50, ...consumer },
  }),
});

/** Runs in the page. The worker loads on first use, and that is part of the time. */
function timeRange(last) {
  const { document, MutationObserver, performance } = globalThis;
  const dialog = document.querySelector(".range");
  const start = performance.now();
  [...dialog.querySelectorAll("button")].find((it) => it.textContent === "Run the range").click();
  return new Promise((resolve) => {
    const look = () => dialog.textContent.includes(last) && resolve((performance.now() - start) / 1000);
    new MutationObserver(look).observe(dialog, { subtree: true, childList: true, characterData: true });
  });
}

async function inThePage({ browser, site, sdk }) {
  const page = await (await browser()).newPage({ viewport: { width: 1366, height: 768 } });
  await page.addInitScript(() => (globalThis.localStorage["warren.controls"] = "all"));
  await page.goto(site.url + (await sdk.encodeLink(design())));
  for (const name of ["Results", "Try a range…", "Add a second setting"]) await page.getByRole("button", { name, exact: true }).click();
  await page.getByLabel("Values").first().fill(`${PREFETCHES}`);
  await page.getByLabel("Values").last().fill(`${INSTANCES}`);
  const seconds = await page.evaluate(timeRange, `${POINTS} of ${POINTS} runs.`);
  const complete = await page.getByRole("row").filter({ hasText: JOBS.toLocaleString("en") }).count();
  if (complete !== POINTS) throw new Error(`only ${complete} runs did all their jobs`);
  await page.close();
  return seconds;
}

async function directly({ sdk }) {
  const start = performance.now();
  for (const instances of INSTANCES) {
    for (const prefetch of PREFETCHES) {
      const simulation = await sdk.createSimulation(design({ instances, prefetch }));
      simulation.run(2 * 86_400_000);
      if (simulation.ledger().done !== JOBS) throw new Error("the run did not finish");
      simulation.dispose();
    }
  }
  return (performance.now() - start) / 1000;
}

export default async function range(bench) {
  const seconds = await bench.median(3, () => inThePage(bench));
  const bare = await bench.median(3, () => directly(bench));
  return [
    {
      what: `A range of ${POINTS} runs of ${JOBS.toLocaleString("en")} jobs, through the page and its worker`,
      figure: `${seconds.toFixed(2)} s, ${(seconds / bare).toFixed(1)}× the same runs through the SDK`,
      target: `under ${LIMIT_SECONDS} s`,
      met: seconds < LIMIT_SECONDS,
    },
  ];
}
