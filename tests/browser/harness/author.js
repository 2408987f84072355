// Writes a lesson as an author would, in the editor.
import { readFileSync } from "node:fs";

import { openScenario } from "./index.js";
import { button } from "./learner.js";

export const board = {
  title: "Welcome emails",
  publishers: [{ name: "shop", routing_key: "emails", position: [0, 0] }],
  queues: [{ name: "emails", position: [300, 20] }],
  consumers: [{ name: "worker", queues: ["emails"], ack: "auto", position: [270, 220] }],
};

export const editorOf = (page) => page.getByRole("region", { name: "Lesson editor" });

export async function write(scope, label, text) {
  await scope.getByLabel(label, { exact: true }).fill(text);
  await scope.getByLabel(label, { exact: true }).blur();
}

export async function startWriting(page, scenario = board) {
  await openScenario(page, scenario);
  await button(page, "Lessons").click();
  await button(page, "Make a lesson from this board").click();
  return editorOf(page);
}

export async function exportBy(page, item) {
  await button(editorOf(page), "Export").click();
  await page.getByRole("menuitem", { name: item }).click();
}

export async function savedFile(page) {
  const download = page.waitForEvent("download");
  await exportBy(page, "Save as a file");
  return JSON.parse(readFileSync(await (await download).path(), "utf8"));
}
