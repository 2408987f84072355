// A careless learner keeps their place, their points and a step that can be done.
import { expect, test } from "./harness/index.js";
import { answer, button, complete, goOn, panelOf, readLesson, solve } from "./harness/learner.js";
import { card, ledger, press } from "./harness/steps.js";

async function lessonMenu(page, name) {
  await press(page, "Lesson menu");
  await page.getByRole("menuitem", { name, exact: true }).click();
}

async function reach(page, id, step) {
  await page.goto(`./#lesson=${id}`);
  await complete(page, readLesson(id), 0, step - 1);
  return readLesson(id).steps[step - 1];
}

test("Reset goes back no further than the start of the step", async ({ page }) => {
  const step = await reach(page, "ack", 3);
  await button(page, "Reset").click({ force: true });
  await expect(ledger(page)).toContainText("1 done");
  await solve(page, step);
});

test("Step back does not undo the step's setup", async ({ page }) => {
  const step = await reach(page, "routing-key", 2);
  await answer(panelOf(page), step);
  await button(page, "Step back").click({ force: true });
  await press(page, "Publish");
  await expect(panelOf(page).getByRole("heading", { name: "Right" })).toBeVisible();
});

test("a reload at a lesson's end stays at its end", async ({ page }) => {
  await reach(page, "ack", 4);
  await page.reload();
  await expect(panelOf(page)).toContainText("Score: 100%");
});

test("a reload within a step keeps the prediction, the hints and the board", async ({ page }) => {
  await answer(panelOf(page), await reach(page, "crash-redelivery", 2), false);
  await press(panelOf(page), "Hint");
  await press(card(page, "consumer worker-2"), "Crash");
  await page.reload();
  await expect(panelOf(page)).toContainText(/You said: It is lost.*Crash the worker that holds/);
  await expect(card(page, "consumer worker-2")).toContainText("crashed");
});

test("a lesson opened from a file is still open, at the same step, after a reload", async ({ page }) => {
  const lesson = { ...readLesson("ack"), id: "own" };
  await page.goto("./");
  await expect(button(page, "Publish")).toBeVisible();
  const buffer = Buffer.from(JSON.stringify(lesson, null, 2));
  await page.locator("input[type=file]").setInputFiles({ name: "own.json", mimeType: "application/json", buffer });
  await complete(page, lesson, 0, 1);
  await page.reload();
  await expect(panelOf(page)).toContainText("Step 2 of 3");
});

test("Previous step has a way forward", async ({ page }) => {
  await reach(page, "ack", 3);
  await lessonMenu(page, "Previous step");
  await expect(panelOf(page)).toContainText("Step 2 of 3");
  await goOn(page);
  await expect(panelOf(page)).toContainText("Step 3 of 3");
});

test("Back from a lesson returns to the board", async ({ page }) => {
  await page.goto("./");
  await press(page, "Lessons");
  await press(page, "Delivered is not done");
  await expect(panelOf(page)).toBeVisible();
  await page.goBack();
  await expect(card(page, "consumer worker-2")).toBeVisible();
  await expect(panelOf(page)).toHaveCount(0);
});

test("a double click on Hint costs nothing, and Show me says what it costs", async ({ page }) => {
  const step = await reach(page, "ack", 3);
  await button(panelOf(page), "Hint").dblclick({ delay: 80 });
  await expect(button(panelOf(page), "Show me")).toHaveAccessibleDescription(/gives up this step's point/);
  await expect(panelOf(page)).toContainText("gives up this step's point");
  await solve(page, step);
  await goOn(page);
  await expect(panelOf(page)).toContainText("Score: 100%");
});

test("a message that is never acked is not said to circle", async ({ page }) => {
  await reach(page, "forgotten-ack", 3);
  await press(panelOf(page), "Test my fix");
  await expect(panelOf(page)).toContainText("worker never settles a message");
});
