import { defineConfig } from "@playwright/test";

import { chromiumOptions } from "./tests/browser/harness/browsers.js";

export default defineConfig({
  testDir: "tests/browser",
  testMatch: "*.spec.js",
  fullyParallel: true,
  workers: process.env.WARREN_PORT ? 1 : 2,
  forbidOnly: Boolean(process.env.CI),
  reporter: "list",
  // Generous, because a slow machine is no failure.
  timeout: 120_000,
  expect: { timeout: 20_000 },
  use: {
    viewport: { width: 1366, height: 768 },
    actionTimeout: 20_000,
    launchOptions: chromiumOptions(),
    screenshot: "only-on-failure",
  },
});
