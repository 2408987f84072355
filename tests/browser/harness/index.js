// Import `test` and `expect` from here. `page.goto("./")` opens the build, which is served under a sub-path.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";

import AxeBuilder from "@axe-core/playwright";
import { test as base, expect } from "@playwright/test";

import { serve } from "../../../tools/server.js";
import { dist } from "./browsers.js";

export { dist, expect };

function asOldHand() {
  try {
    localStorage["warren.controls"] ??= "all";
    localStorage["warren.tour"] ??= "seen";
  } catch {
    // A blank page and the sandbox have no storage.
  }
}

export const test = base.extend({
  site: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      const site = await serve(dist, { port: Number(process.env.WARREN_PORT ?? 0), base: "/some/path/" });
      await use(site);
      site.close();
    },
    { scope: "worker" },
  ],

  // Most journeys are an old hand's, who has chosen Show all controls and has seen the prompts of a first visit.
  // `test.use({ controls: "few" })` gives the page as a newcomer meets it.
  controls: ["all", { option: true }],
  context: async ({ context, controls }, use) => {
    if (controls === "all") await context.addInitScript(asOldHand);
    await use(context);
  },

  baseURL: ({ site }, use) => use(site.url),

  // Another site, as a course would be: `await page.goto(host.put("index.html", html))`.
  // eslint-disable-next-line no-empty-pattern
  host: async ({}, use, testInfo) => {
    const folder = testInfo.outputPath("host");
    const served = await serve(folder);
    const url = served.url.replace("127.0.0.1", "localhost");
    const put = (path, content) => {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(join(folder, path), content);
      return url + path;
    };
    await use({ folder, url, put });
    served.close();
  },

  // Fails the test on any console error, uncaught exception or outside request, in any page or frame.
  // A test that provokes one says so: `problems.allow(/404/)`.
  problems: [
    async ({ context }, use) => {
      const seen = [];
      const allowed = [/Failed to load resource.*\/favicon\.ico$/];
      context.on("console", (message) => {
        if (message.type() === "error") seen.push(`${message.text()} at ${message.location().url}`);
      });
      context.on("weberror", (error) => seen.push(`uncaught ${error.error().stack}`));
      context.on("request", (request) => {
        const { protocol, hostname } = new URL(request.url());
        if (/^(http|ws)/.test(protocol) && !["127.0.0.1", "localhost"].includes(hostname)) {
          seen.push(`outside request to ${request.url()}`);
        }
      });
      await use({ allow: (pattern) => allowed.push(pattern) });
      expect(seen.filter((problem) => !allowed.some((pattern) => pattern.test(problem)))).toEqual([]);
    },
    { auto: true },
  ],
});

export const sdk = () => import(pathToFileURL(join(dist, "sdk/warren.js")));

/** Opens the playground on a scenario, by its link. */
export async function openScenario(page, scenario) {
  const { encodeLink } = await sdk();
  await page.goto(`./${await encodeLink({ warren: 1, ...scenario })}`);
}

/** axe finds nothing against WCAG 2.2 AA in the page as it stands, light or dark. */
export async function expectAccessible(page) {
  for (const colorScheme of ["dark", "light"]) {
    await page.emulateMedia({ colorScheme });
    const { violations } = await new AxeBuilder({ page })
      .withTags(["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"])
      .analyze();
    const found = violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`));
    expect(found, colorScheme).toEqual([]);
  }
}
