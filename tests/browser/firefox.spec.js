// Playwright drives only its own build of Firefox, so the system's is driven over WebDriver BiDi.
import puppeteer from "puppeteer-core";

import { firefoxPath } from "./harness/browsers.js";
import { expect, test } from "./harness/index.js";

const card = (name) => `[role=group][aria-label="${name}"]`;

test("the main journey, a shared link and the worker work in Firefox", async ({ site }) => {
  const firefox = await puppeteer.launch({ browser: "firefox", executablePath: firefoxPath(), timeout: 90_000 });
  try {
    const page = await firefox.newPage();
    const errors = [];
    page.on("pageerror", (error) => errors.push(error.message));
    page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
    const press = (within, label) => {
      const scope = within ? `//*[@role="group"][@aria-label="${within}"]` : "";
      return page.locator(`::-p-xpath(${scope}//button[normalize-space()="${label}" or @aria-label="${label}"])`).click();
    };
    const shows = (selector, text) =>
      expect.poll(() => page.evaluate((it) => document.querySelector(it)?.textContent ?? "", selector)).toMatch(text);

    await page.setViewport({ width: 1366, height: 768 });
    await page.goto(site.url);
    await press("publisher shop", "Publish");
    await shows(card("consumer worker-1"), /Ack/);
    await press("consumer worker-1", "Crash");
    await shows(card("consumer worker-2"), /redelivered/);
    await press("consumer worker-2", "Ack");
    await shows(card("ledger"), /1\sdone/);

    await press("", "Share");
    await page.locator("::-p-text(Open at this very moment)").click();
    const link = await page.$eval("[aria-label=Link]", (box) => box.value);
    await page.goto("about:blank");
    await page.goto(link.replace("#", "warren.html#"));
    await shows(card("ledger"), /1\sdone/);
    await press("", "Code");
    await shows("body", /import pika/);
    expect(errors).toEqual([]);
  } finally {
    await firefox.close();
  }
});
