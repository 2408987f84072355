// Nothing that an author does in the lesson editor is lost, and Check vouches only for what a learner can do.
import { board, editorOf, savedFile, startWriting, write } from "./harness/author.js";
import { expect, expectAccessible, test } from "./harness/index.js";
import { button, panelOf } from "./harness/learner.js";
import { card, ledger, press } from "./harness/steps.js";

const byHand = { ...board, consumers: [{ ...board.consumers[0], ack: "by-hand" }] };

const status = (page) => editorOf(page).getByRole("status");

async function editCopy(page, id) {
  await page.goto(`./#lesson=${id}`);
  await press(page, "Lesson menu");
  await page.getByRole("menuitem", { name: "Edit a copy" }).click();
  return editorOf(page);
}

const solutions = {
  Crash: (page) => press(card(page, "consumer worker"), "Crash"),
  "Publish without confirms": (page) => press(page, "Publish"),
  "Nack with requeue": async (page) => {
    await press(page, "Publish");
    await press(page, "Nack");
    await expect(card(page, "consumer worker")).toContainText("redelivered");
  },
  "a new card": (page) => press(page, "Add queue"),
};

for (const [name, play] of Object.entries(solutions)) {
  test(`recording ${name} gives a task that is not done until the learner does it`, async ({ page }) => {
    const editor = await startWriting(page, byHand);
    await press(editor, "Record the solution");
    await play(page);
    await press(editor, "Stop recording");
    await expect(editor.getByLabel("Conditions")).not.toHaveValue("");
    await press(editor, "Check");
    await expect(status(page)).toHaveText("Every solution and claim holds.");
    await press(editor, "Preview");
    await expect(panelOf(page)).toContainText(/Press|Edit the board/);
    await expect(button(panelOf(page), "Finish")).toHaveCount(0);
    await play(page);
    await expect(panelOf(page).getByRole("heading", { name: "Done" })).toBeVisible();
  });
}

test("Check refuses a task with no goal and an empty step, and counts steps from one", async ({ page }) => {
  const editor = await startWriting(page);
  await write(editor, "Task", "Press Crash.");
  await press(editor, "Add step");
  await press(editor, "Check");
  await expect(status(page)).toContainText("Step 1, task: the step has no goal");
  await expect(status(page)).toContainText("Step 2: it is empty");
  await press(editor, "Go to step 1");
  await expect(editor.getByLabel("Task", { exact: true })).toHaveValue("Press Crash.");
});

test("a card added in the editor stays through recording, other steps and a reload, until it is undone", async ({ page }) => {
  const editor = await startWriting(page);
  const queue = card(page, "queue queue-1");
  await press(page, "Add queue");
  await press(editor, "Record the solution");
  await expect(queue).toBeVisible();
  await press(editor, "Cancel");
  await press(editor, "Add step");
  await press(page, "Add exchange");
  await press(editor, "Step 1");
  await expect(card(page, "exchange exchange-1")).toHaveCount(0);
  await press(editor, "Step 2");
  await expect(card(page, "exchange exchange-1")).toBeVisible();
  await press(page, "Undo");
  await expect(card(page, "exchange exchange-1")).toHaveCount(0);
  await page.reload();
  await expect(editor).toBeVisible();
  await expect(queue).toBeVisible();
});

test("a step's text that is typed and not left survives a reload", async ({ page }) => {
  const editor = await startWriting(page);
  await editor.getByLabel("Text", { exact: true }).pressSequentially("Not left");
  await page.reload();
  await expect(editor.getByLabel("Text", { exact: true })).toHaveValue("Not left");
});

test("a second draft leaves the first alone", async ({ page }) => {
  const editor = await startWriting(page);
  await write(editor, "Title", "First");
  await press(page, "Lessons");
  await press(page, "Make a lesson from this board");
  await write(editor, "Title", "Second");
  await press(page, "Lessons");
  await page.getByRole("dialog").getByRole("button", { name: /First/ }).click();
  await expect(editor.getByLabel("Title")).toHaveValue("First");
  await press(page, "Lessons");
  await expect(page.getByRole("dialog").getByRole("button", { name: /Second/ })).toBeVisible();
});

test("two tabs on one draft keep both their edits", async ({ page, context }) => {
  await write(await startWriting(page), "Title", "Shared");
  const other = await context.newPage();
  await other.goto("./");
  await press(other, "Lessons");
  await press(other, "Continue your draft");
  await write(editorOf(other), "Text", "From the second tab");
  await other.reload();
  await write(editorOf(page), "Summary", "From the first tab");
  await page.reload();
  const stored = await page.evaluate(() => Object.values(localStorage).join());
  expect(stored).toContain("From the first tab");
  expect(stored).toContain("From the second tab");
});

test("the draft that version 0.1 stored opens in the editor", async ({ page }) => {
  const steps = [{ text: "Half written", goal: { when: ["redy emails = 1"] } }];
  const draft = JSON.stringify({ warren_lesson: 1, id: "old", scenario: { warren: 1, ...board }, steps });
  await page.goto("./course/course.css");
  await page.evaluate((draft) => localStorage.setItem("warren-lesson-draft", draft), draft);
  await page.goto("./");
  await press(page, "Lessons");
  await press(page, "Continue your draft");
  await expect(editorOf(page).getByLabel("Text", { exact: true })).toHaveValue("Half written");
  await expect(editorOf(page).getByLabel("Conditions")).toHaveValue("redy emails = 1");
});

test("bringing back a deleted step keeps what was written since", async ({ page }) => {
  const editor = await editCopy(page, "ack");
  await press(editor, "Step 3");
  await press(editor, "Delete step");
  await write(editor, "Title", "Written since");
  await press(page.locator(".notice"), "Undo");
  expect(await savedFile(page)).toMatchObject({ title: "Written since", steps: { length: 3 } });
});

test("Share says why an invalid draft has no link", async ({ page }) => {
  await write(await startWriting(page), "Conditions", "redy emails = 1");
  await press(page, "Share");
  await expect(page.getByRole("dialog")).toContainText("cannot be shared yet");
  await expect(page.getByRole("textbox", { name: "Link", exact: true })).toHaveCount(0);
});

test("a setting's choices and labels can be edited", async ({ page }) => {
  const editor = await editCopy(page, "auto-ack-loss");
  await press(editor, "Step 2");
  await editor.getByText("Board and controls").click();
  await press(editor, "Remove choice 2");
  await write(card(editor, "choice 2"), "Label", "late");
  await expectAccessible(page);
  await expect(button(editor, "Preview")).toBeEnabled();
  const [setting] = (await savedFile(page)).steps[1].settings;
  expect(setting).toMatchObject({ values: ["auto", "after-work"], labels: ["automatically", "late"] });
});

test("setup moves and single solution moves can be edited", async ({ page }) => {
  const editor = await editCopy(page, "nack-and-reject");
  await press(editor, "Press Nack on worker");
  await card(editor, "solution move 1").getByLabel("Requeue").selectOption("no");
  await editor.getByText("Board and controls").click();
  await press(editor, "Add a setup move");
  await page.getByRole("menuitem", { name: "Press a button" }).click();
  await expect(ledger(page)).toContainText("2 published");
  await expectAccessible(page);
  const [{ setup, solution }] = (await savedFile(page)).steps;
  expect([setup.length, solution[0].do.requeue]).toEqual([2, false]);
});

test("the file of a draft that is not valid yet opens in the editor", async ({ page }) => {
  await write(await startWriting(page), "Conditions", "redy emails = 1");
  const buffer = Buffer.from(JSON.stringify(await savedFile(page)));
  await press(page, "Stop writing");
  await page.locator("input[type=file]").setInputFiles({ name: "draft.json", mimeType: "application/json", buffer });
  await press(page, "Open it in the editor");
  await expect(editorOf(page).getByLabel("Conditions")).toHaveValue("redy emails = 1");
});

test("a recording goes on after a reload", async ({ page }) => {
  const editor = await startWriting(page);
  await press(editor, "Add step");
  await press(editor, "Record the solution");
  await press(card(page, "consumer worker"), "Crash");
  await page.reload();
  await press(editor, "Stop recording");
  await expect(editor.getByLabel("Conditions")).toHaveValue(/^down worker >= 1/);
  await expect(button(editor, "Step 2")).toHaveAttribute("aria-pressed", "true");
});

test("a double click removes one answer", async ({ page }) => {
  const editor = await editCopy(page, "ack");
  await button(editor, "Remove answer 1").dblclick({ delay: 80 });
  expect((await savedFile(page)).steps[0].question.answers).toHaveLength(2);
});

test("Back in a preview returns to the editor", async ({ page }) => {
  const editor = await startWriting(page);
  await press(editor, "Preview");
  await expect(page.getByRole("complementary")).toContainText("to see its settings");
  await page.goBack();
  await expect(editor).toBeVisible();
});

test("closing the editor goes back to the playground, and makes no copy of it", async ({ page }) => {
  await page.goto("./");
  await press(page, "Add exchange");
  await press(page, "Lessons");
  await press(page, "Make a lesson from this board");
  await write(editorOf(page), "Title", "About orders");
  await expect(page.getByRole("banner")).toContainText("About orders");
  await press(page, "Add queue");
  await press(page, "Stop writing");
  await expect(editorOf(page)).toHaveCount(0);
  await expect(card(page, "exchange exchange-1")).toBeVisible();
  await expect(card(page, "queue queue-1")).toHaveCount(0);
});
