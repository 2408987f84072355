// Records the README's animations from the last build: a first visit, light and dark. It needs ImageMagick.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { chromium } from "@playwright/test";

import { chromiumOptions, dist } from "../tests/browser/harness/browsers.js";
import { serve } from "./server.js";

const VIEWPORT = { width: 1100, height: 640 };
const FRAME_MS = 60;
const READING_MS = 2200;
const MOST_FRAMES_OF_A_PRESS = 120;
const PRESSES = [
  { card: "publisher shop", button: "Publish", until: "Press Crash" },
  { card: "consumer worker-1", button: "Crash", until: "Press Ack" },
  { card: "consumer worker-2", button: "Ack", until: "got the ack|forgot it" },
];

/**
 * The page's clock moves only between frames, so a slow machine records the same film.
 * @param {import("@playwright/test").Page} page
 * @param {string} folder
 * @returns {Promise<string[]>} each frame with its delay, as ImageMagick's arguments
 */
async function film(page, folder) {
  /** @type {string[]} */
  const frames = [];
  const shoot = async (/** @type {number} */ shownMs) => {
    await page.clock.runFor(shownMs);
    const path = join(folder, `${frames.length}.png`);
    await page.screenshot({ path, animations: "disabled" });
    frames.push("-delay", String(shownMs / 10), path);
  };
  await shoot(READING_MS);
  for (const { card, button, until } of PRESSES) {
    await page.getByRole("group", { name: card }).getByRole("button", { name: button, exact: true }).dispatchEvent("click");
    for (let count = 0; (await page.getByText(new RegExp(until)).count()) === 0; count++) {
      if (count === MOST_FRAMES_OF_A_PRESS) throw new Error(`"${until}" did not follow ${button}`);
      await shoot(FRAME_MS);
    }
    for (let count = 0; count < 8; count++) await shoot(FRAME_MS);
    await shoot(READING_MS);
  }
  await shoot(READING_MS);
  return frames;
}

const [site, browser] = await Promise.all([serve(dist, { port: 0 }), chromium.launch(chromiumOptions())]);
const folder = mkdtempSync(join(tmpdir(), "warren-film-"));
try {
  for (const colorScheme of /** @type {const} */ (["light", "dark"])) {
    const page = await browser.newPage({ viewport: VIEWPORT, colorScheme });
    await page.clock.install();
    await page.goto(site.url);
    await page.getByText("Press Publish").waitFor();
    await page.clock.pauseAt(Date.now() + READING_MS);
    const frames = await film(page, folder);
    const output = `docs/images/first-visit-${colorScheme}.gif`;
    execFileSync("convert", ["-loop", "0", ...frames, "+dither", "+remap", "-layers", "optimize", output]);
    await page.close();
  }
} finally {
  rmSync(folder, { recursive: true });
  await browser.close();
  site.close();
}
