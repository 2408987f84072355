// How long the dialog takes to find each classic fault in real programs, once their runtime is loaded.
import { LANGUAGES, workQueue } from "../tests/browser/work-queue.js";

const LIMIT_S = 5;
const CASES = [
  { what: "a loss by automatic acks", finding: "Loss", settings: { autoAck: true, confirms: true } },
  { what: "a duplicate by an ack after the work", finding: "Duplicate", settings: { confirms: true } },
  { what: "a loss by a publish with no confirm", finding: "Loss", settings: {} },
];

export default async function (bench) {
  const browser = await bench.browser();
  const rows = [];
  for (const language of LANGUAGES) {
    for (const { what, finding, settings } of CASES) {
      const page = await browser.newPage();
      await page.goto(bench.site.url + (await bench.sdk.encodeLink(workQueue(language, settings))));
      await page.getByRole("button", { name: "Can it lose a message?" }).click();
      await page.evaluate((language) => globalThis.warrenLoader.programs.load(language), language);
      const began = performance.now();
      await page.getByRole("button", { name: "Run and search" }).click();
      await page.getByRole("region", { name: finding }).getByText("crashed at line").waitFor();
      const seconds = (performance.now() - began) / 1000;
      rows.push({ what: `Find ${what}, in ${language}`, figure: `${seconds.toFixed(1)} s`, target: `${LIMIT_S} s`, met: seconds <= LIMIT_S });
      await page.close();
    }
  }
  return rows;
}
