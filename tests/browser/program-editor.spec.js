// The code editor: what it loads, what it marks, and that nothing typed in it is lost.
import { button, card, pick, sidePanel } from "./board.js";
import { expect, expectAccessible, openScenario, test } from "./harness/index.js";
import { codePanel, openCode, output, program, run, script, WORKER } from "./programs.js";

const board = { title: "Typed", programs: [script("worker", WORKER)] };

async function typeAtEnd(page, editor, text) {
  await editor.click();
  await page.keyboard.press("Control+End");
  await page.keyboard.type(text);
}

test("the editor is downloaded only when code is shown, and a text box stands in if that fails", async ({ page, problems }) => {
  problems.allow(/ERR_FAILED/);
  let asked = 0;
  await page.route("**/editor-*.js", (route) => (asked++ ? route.continue() : route.abort()));
  await openScenario(page, board);
  await expect(program(page, "worker")).toBeVisible();
  expect(asked).toBe(0);
  await (await openCode(page, "worker")).fill("console.log('plain')");
  await button(page, "Close code").click();
  await expect(await openCode(page, "worker")).toHaveText("console.log('plain')");
  await expect(page.locator(".cm-editor")).toBeVisible();
});

test("typing outlasts a rewind, a rename, undo and redo, a reload and a second tab", async ({ page, context }) => {
  await openScenario(page, board);
  await run(page, "worker");
  await expect(output(page, "worker")).toHaveText("Ready");
  await typeAtEnd(page, await openCode(page, "worker"), "// 1 + 2, j?");
  await expect(page.getByRole("dialog")).toHaveCount(0);
  await expect(program(page, "worker")).toContainText("runs an earlier version");
  await expect(codePanel(page, "worker")).toContainText("still runs the earlier version");
  await button(page, "Step back").click();
  await sidePanel(page).getByLabel("Name").fill("mailer");
  await page.keyboard.press("Enter");
  const editor = page.getByRole("textbox", { name: /^Source of/ });
  await expect(codePanel(page, "mailer")).toContainText("// 1 + 2, j?");
  await pick(page, "View", "Undo");
  await pick(page, "View", "Undo");
  await expect(editor).not.toContainText("// 1");
  await pick(page, "View", "Redo");
  await typeAtEnd(page, editor, " last");
  await page.reload();
  await expect(await openCode(page, "worker")).toContainText("// 1 + 2, j? last");
  const other = await context.newPage();
  await other.goto("./");
  await expect(await openCode(other, "worker")).toContainText("// 1 + 2, j? last");
});

test("an error stands at its line, moves with it, and goes when the line is changed", async ({ page }) => {
  await openScenario(page, { programs: [script("broken", "console.log('a');\nmissing();\n")] });
  const editor = await openCode(page, "broken");
  await button(codePanel(page, "broken"), "Run").click();
  await expect(editor.locator(".error")).toHaveText("missing();");
  await expect(editor.locator(".explanation")).toContainText("missing is not defined");
  await expect(program(page, "broken")).toContainText("exited with code 1");
  await expectAccessible(page);
  await editor.click();
  await page.keyboard.press("Control+Home");
  await page.keyboard.press("Enter");
  await expect(program(page, "broken")).toContainText("It failed at line 3.");
  await page.keyboard.press("ArrowDown");
  await page.keyboard.type("//");
  await expect(editor.locator(".explanation")).toHaveCount(0);
});

test("the keyboard gets into the editor and out again, on a phone too", async ({ page }) => {
  await page.setViewportSize({ width: 390, height: 844 });
  await openScenario(page, board);
  const editor = await openCode(page, "worker");
  await editor.focus();
  await page.keyboard.press("Tab");
  await expect(editor).toBeFocused();
  await page.keyboard.press("Escape");
  await page.keyboard.press("Tab");
  await expect(codePanel(page, "worker").getByLabel("Arguments")).toBeFocused();
  await button(codePanel(page, "worker"), "Run").press("Enter");
  await expect(codePanel(page, "worker").getByRole("log")).toHaveText("Ready");
  await expectAccessible(page);
  await page.keyboard.press("Escape");
  await expect(card(page, "queue tasks")).toBeVisible();
  await expect(button(program(page, "worker"), "Code")).toBeFocused();
});

test("a program is in the table view, and is found by name", async ({ page }) => {
  await openScenario(page, board);
  await button(page, "Table").click();
  await page.getByLabel("Work marker of program worker").fill("Done");
  await button(page, "Code of program worker").click();
  await expect(sidePanel(page).getByLabel("Work marker")).toHaveValue("Done");
  await button(page, "Close code").click();
  await button(page, "Find a card").click();
  await page.getByRole("dialog").getByRole("button", { name: "worker program" }).click();
  await expect(program(page, "worker")).toBeFocused();
});
