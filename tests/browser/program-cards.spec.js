// Programs as a learner meets them: bringing one, running it, crashing it, and rewinding.
import { join } from "node:path";
import { pathToFileURL } from "node:url";

import { button, card, expectLedger, pick, sidePanel } from "./board.js";
import { dist, expect, expectAccessible, openScenario, sdk, test } from "./harness/index.js";
import { codePanel, drop, openCode, output, paste, program, PYTHON_WORKER, run, script, SENDER, WORKER } from "./programs.js";

const pair = { programs: [script("sender", SENDER), script("worker", WORKER, { work_marker: "Done" })] };

async function setSpeed(page, name) {
  await page.getByRole("button", { name: /^Speed/ }).click();
  await page.getByRole("menuitemcheckbox", { name }).click();
}

test("a pasted Python worker is crashed mid-work, and a change of one line loses the message", async ({ page }) => {
  await openScenario(page, { programs: [script("sender", SENDER)] });
  await expect(program(page, "sender")).toBeVisible();
  await paste(page, PYTHON_WORKER);
  await run(page, "worker");
  await expect(output(page, "worker")).toHaveText("Ready", { timeout: 90_000 });
  await expect(program(page, "worker")).toContainText("waiting at line 17");
  await program(page, "sender").getByLabel("Arguments").fill(`one "two three"`);
  await run(page, "sender");
  await expect(output(page, "worker")).toContainText("Got one|two three");
  await expect(program(page, "sender")).toContainText("exited with code 0");
  await expect(program(page, "worker")).toContainText("waiting at line 12");
  await expectAccessible(page);
  await button(program(page, "worker"), "Crash").click();
  await expect(program(page, "worker")).toContainText("crashed at line 12");
  await expect(card(page, "queue tasks")).toContainText("1 ready");

  const editor = await openCode(page, "worker");
  await editor.getByText("basic_consume").click();
  await page.keyboard.press("End");
  await page.keyboard.press("ArrowLeft");
  await page.keyboard.type(", auto_ack=True");
  await page.keyboard.press("Control+Enter");
  await expect(editor.locator(".waiting")).toContainText("time.sleep(300)");
  await expectAccessible(page);
  await button(codePanel(page, "worker"), "Crash").click();
  await expectLedger(page, "1 lost", "0 done");
  await expect(page.locator(".told")).toContainText("auto-ack had already removed it");
});

for (const language of ["Python", "PHP", "JavaScript"]) {
  test(`the ${language} starters pass a message on a blank board`, async ({ page }) => {
    await openScenario(page, {});
    await pick(page, "Add program", `${language} worker`);
    await run(page, "worker");
    await expect(output(page, "worker")).toContainText("Waiting for messages", { timeout: 90_000 });
    await pick(page, "Add program", `${language} sender`);
    await run(page, "sender");
    await expect(output(page, "worker")).toContainText("Done");
    await expectLedger(page, "1 confirmed", "1 done", "0 lost");
  });
}

test("files get cards as people save them, and other text gets none", async ({ page }) => {
  await openScenario(page, {});
  await expect(page.getByText("A blank board")).toBeVisible();
  await paste(page, "To begin, import pika and call basic_consume.\nimport pika");
  await drop(page, {
    "Hello.JS": Buffer.from("\ufeff#!/usr/bin/env node\r\nconsole.log('grüß');\r\n"),
    "wide.js": Buffer.from("\ufeffconsole.log('wide');\r\n", "utf16le"),
    "empty.py": Buffer.from(""),
    "composer.json": Buffer.from("{}"),
  });
  await expect(page.locator(".notice")).toContainText(/Added Hello, wide\..*composer\.json was left out.*empty is empty/);
  await expect(page.getByRole("group", { name: /^program / })).toHaveCount(2);
  await button(page, "Dismiss").click();
  await run(page, "Hello");
  await run(page, "wide");
  await expect(output(page, "Hello")).toHaveText("grüß");
  await expect(output(page, "wide")).toHaveText("wide");
  await button(page, "Undo").click();
  await expect(page.getByRole("group", { name: /^program / })).toHaveCount(0);
});

test("what a program declares is drawn, can be wired to, and otherwise goes with Reset", async ({ page }) => {
  await openScenario(page, { programs: [pair.programs[1]] });
  await run(page, "worker");
  await expect(output(page, "worker")).toHaveText("Ready");
  await card(page, "queue tasks").getByText("tasks").click();
  await expect(sidePanel(page)).toContainText("A program declared this");
  await button(page, "Reset").click();
  await expect(card(page, "queue tasks")).toHaveCount(0);
  await expect(program(page, "worker")).toContainText("not started");
  await run(page, "worker");
  await pick(card(page, "queue tasks"), "More", "Attach a publisher");
  await button(card(page, "publisher publisher-1"), "Publish").click();
  await expect(output(page, "worker")).toContainText(`Done {"hello":"world"}`);
});

test("the table lists what a program declares, for as long as it exists", async ({ page }) => {
  await openScenario(page, { programs: [pair.programs[1]] });
  await run(page, "worker");
  await button(page, "Table").click();
  await button(page, "queue tasks").click();
  await expect(sidePanel(page)).toContainText("A program declared this");
  await button(page, "Reset").click();
  await expect(page.getByRole("heading", { name: "Declared by programs" })).toHaveCount(0);
});

test("an event leads to its line, and rewinding takes the output back", async ({ page }) => {
  await openScenario(page, pair);
  await run(page, "worker");
  await run(page, "sender");
  await expectLedger(page, "1 done");
  await page.getByRole("tab", { name: "Events" }).click();
  const event = (text) => page.getByRole("listitem").filter({ hasText: text }).first();
  await event("printed its work marker").getByText("printed its").click();
  await expect(codePanel(page, "worker").locator(".cause")).toContainText("console.log('Done'");
  await event("sender published").getByRole("button", { name: "Show line 5 of sender" }).click();
  await expect(codePanel(page, "sender").locator(".cause")).toContainText("sendToQueue");
  await event("sender published").getByRole("button", { name: /^Go to/ }).click();
  await expect(output(page, "worker")).not.toContainText("Done");
  await button(program(page, "worker"), "Crash").click();
  await button(page, "Play").click();
  await expect(card(page, "queue tasks")).toContainText("1 ready");
  await run(page, "worker");
  await expect(output(page, "worker")).toContainText("Done hello");
  await expect(card(page, "queue tasks")).toContainText("0 unacked");
  await button(program(page, "worker"), "Crash").click();
  await run(page, "sender");
  await expect(card(page, "queue tasks")).toContainText("1 ready");
  await button(card(page, "queue tasks"), "Purge").click();
  await expectLedger(page, "1 discarded");
});

test("a link shows a running program without running it, and asks before it goes on", async ({ page, context }) => {
  await openScenario(page, { programs: [pair.programs[1]], queues: [{ name: "tasks" }], publishers: [{ name: "app", routing_key: "tasks" }] });
  await run(page, "worker");
  await expect(output(page, "worker")).toHaveText("Ready");
  await button(page, "Share").click();
  await page.getByRole("dialog").getByRole("checkbox").first().check();
  const link = await page.getByRole("dialog").getByRole("textbox").first().inputValue();

  const [reader, fetched] = [await context.newPage(), []];
  reader.on("request", (request) => fetched.push(request.url()));
  await reader.goto(link);
  await expect(output(reader, "worker")).toHaveText("Ready");
  await button(reader, "Play").click();
  await button(card(reader, "publisher app"), "Publish").click();
  await expect(program(reader, "worker")).toContainText("needs your go-ahead");
  expect(fetched.filter((url) => !/\/(#.*)?$|page-\w+\.wasm$/.test(url))).toEqual([]);
  await expectAccessible(reader);
  await button(reader, "Let it run").click();
  await expect(output(reader, "worker")).toContainText("Done");
});

test("a frame on another site runs a program for its reader, and not for its host", async ({ page, host, site }) => {
  const link = await (await sdk()).encodeLink({ warren: 1, ...pair });
  await page.goto(host.put("index.html", `<!doctype html><iframe src="${site.url}${link}" width="900" height="560"></iframe>`));
  const frame = page.frameLocator("iframe");
  await expect(program(frame, "worker")).toContainText("not started");
  await page.evaluate(() => frames[0].postMessage({ warren: 1, command: "act", action: { action: "run", target: "worker" } }, "*"));
  await expect(program(frame, "worker")).toContainText("needs your go-ahead");
  await run(frame, "worker");
  await run(frame, "sender");
  await expect(output(frame, "worker")).toContainText("Done hello");
});

test("whatever stops a program is said on its card, and the page goes on", async ({ page }) => {
  const endings = {
    busy: ["for (;;);", "as an endless loop does"],
    chatty: ["for (;;) console.log('x'.repeat(100));", "too much output"],
    greedy: ["const kept = []; for (;;) kept.push(new Uint8Array(1e7));", "ran out of the memory"],
    needy: ["require('express');", "The package express is not here"],
  };
  await openScenario(page, { programs: Object.entries(endings).map(([name, [source]], at) => script(name, source, { position: [at % 2 * 340, (at >> 1) * 250] })) });
  for (const [name, [, sentence]] of Object.entries(endings)) {
    await run(page, name);
    await expect(program(page, name)).toContainText(sentence, { timeout: 90_000 });
  }
  expect((await output(page, "chatty").textContent()).trim().split("\n").length).toBeLessThanOrEqual(200);
});

test("the one-file build edits a program, and says that it cannot run one", async ({ page }) => {
  await page.goto(pathToFileURL(join(dist, "warren.html")) + (await (await sdk()).encodeLink({ warren: 1, ...pair })));
  await run(page, "worker");
  await expect(program(page, "worker")).toContainText("one-file build of Warren cannot run programs");
  await expect(await openCode(page, "worker")).toContainText("amqplib");
});

test("a browser without JSPI is told so", async ({ page }) => {
  await page.addInitScript(() => delete WebAssembly.Suspending && delete WebAssembly.promising);
  await openScenario(page, { programs: [{ name: "worker", language: "python", source: PYTHON_WORKER }] });
  await run(page, "worker");
  await expect(program(page, "worker")).toContainText("This browser lacks WebAssembly’s JSPI");
});

test("a worker drains thousands of messages at Max", async ({ page }) => {
  const publishers = [{ name: "app", routing_key: "tasks", count: 3000, burst: 50, every_ms: 20 }];
  await openScenario(page, { programs: [pair.programs[1]], queues: [{ name: "tasks" }], publishers });
  await run(page, "worker");
  await setSpeed(page, "Max");
  await expect(card(page, "ledger")).toContainText("3000 done", { timeout: 100_000 });
});
