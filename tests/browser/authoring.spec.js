import { board, editorOf, exportBy, savedFile, startWriting, write } from "./harness/author.js";
import { expect, expectAccessible, sdk, test } from "./harness/index.js";
import { button, complete, panelOf, solve } from "./harness/learner.js";

async function writePrediction(page, editor) {
  await write(editor, "Text", "Meet **shop**.");
  await button(editor, "Add a question").click();
  await write(editor, "Question", "Is the job done?");
  for (const [number, text, claim] of [[1, "Yes", "done = 0"], [2, "No", "lost = 1"]]) {
    const group = editor.getByRole("group", { name: `answer ${number}` });
    await write(group, "Answer", text);
    await write(group, "Reason", `Because ${text}.`);
    await write(group, "Claim", claim);
  }
  await button(editor, "Record the solution").click();
  await button(page, "Publish").click();
  await expect(page.getByRole("group", { name: "ledger" })).toContainText("1 done");
  await button(editor, "Stop recording").click();
  await expect(editor.getByLabel("Conditions")).toHaveValue(/^done >= 1/);
}

async function writeFix(page, editor) {
  await button(editor, "Add step").click();
  await editor.getByText("Board and controls").click();
  await editor.getByLabel("Go back to time 0").check();
  await editor.getByLabel("Judged by the checker").check();
  await button(editor, "Record the solution").click();
  await page.getByRole("group", { name: "consumer worker", exact: true }).getByText("worker", { exact: true }).click();
  await page.getByRole("complementary").getByLabel(/^ack/i).selectOption("after-work");
  await button(editor, "Stop recording").click();
  await expect(editor).toContainText("Moves recorded: 1");
}

test("a board becomes a lesson that is checked, previewed, saved and shared", async ({ page }) => {
  const editor = await startWriting(page);
  await writePrediction(page, editor);
  await button(editor, "Check").click();
  await expect(editor.getByRole("status")).toContainText('marked right, but "done = 0" does not hold');
  await write(editor.getByRole("group", { name: "answer 1" }), "Claim", "done = 1");
  await expectAccessible(page);
  await writeFix(page, editor);
  await button(editor, "Check").click();
  await expect(editor.getByRole("status")).toHaveText("Every solution and claim holds.");
  await expectAccessible(page);

  const lesson = await savedFile(page);
  expect(await (await sdk()).proveLesson(lesson)).toEqual([]);
  await button(editor, "Preview").click();
  await expect(panelOf(page).locator("strong")).toHaveText("shop");
  await solve(page, lesson.steps[0]);
  await button(page, "Back to editing").click();

  await exportBy(page, "Share or embed");
  const link = await page.getByRole("textbox", { name: "Link", exact: true }).inputValue();
  await page.goto("about:blank");
  await page.goto(link);
  await complete(page, lesson);
  await expect(panelOf(page)).toContainText("Score: 100%");
});

test("a draft survives a reload, and says what it lacks", async ({ page }) => {
  const editor = await startWriting(page);
  await write(editor, "Title", "Half written");
  await write(editor, "Conditions", "redy emails = 1");
  await expect(editor.getByRole("status")).toContainText('did you mean "ready"?');
  await expect(button(editor, "Preview")).toBeDisabled();
  await page.goto("about:blank");
  await page.goto("./");
  await button(page, "Lessons").click();
  await button(page, "Continue your draft").click();
  await expect(editor.getByLabel("Title")).toHaveValue("Half written");
});

test("a built-in lesson can be copied, and a deleted step comes back", async ({ page }) => {
  await page.goto("./#lesson=ack");
  await button(page, "Lesson menu").click();
  await page.getByRole("menuitem", { name: "Edit a copy" }).click();
  const original = await savedFile(page);
  await button(editorOf(page), "Step 3").click();
  await button(editorOf(page), "Delete step").click();
  expect((await savedFile(page)).steps).toEqual(original.steps.slice(0, 2));
  await button(page.locator(".notice"), "Undo").click();
  expect(await savedFile(page)).toEqual(original);
});

test("a hostile lesson's words stay words", async ({ page }) => {
  const attack = '<img src=x onerror="document.title=1">';
  const text = `${attack}\n\n[run](javascript:alert(1)) ![pixel](https://example.org/p.png) [web](https://example.org/)`;
  const question = { text: "Pick", answers: [{ text: `\`${attack}\``, right: true }, { text: "[b](https://example.org/)" }] };
  const lesson = { warren_lesson: 1, id: "x", title: attack, scenario: { warren: 1, ...board }, steps: [{ text, question }] };
  await page.goto("./");
  await expect(button(page, "Publish")).toBeVisible();
  await page.evaluate((text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", text);
    document.body.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
  }, JSON.stringify(lesson));
  const panel = panelOf(page);
  await expect(panel.getByRole("heading", { name: attack })).toBeVisible();
  await expect(panel).toContainText("run pixel web");
  await expect(button(panel, attack)).toBeVisible();
  await expect(panel.locator("img")).toHaveCount(0);
  await expect(panel.getByRole("link")).toHaveText(["web"]);
});
