import { expect, expectAccessible, test } from "./harness/index.js";
import { answer, button, codeOf, complete, panelOf, readLesson, solve } from "./harness/learner.js";

test("the app links to a course page of three chapters, each with embeds, code and a quiz", async ({ page, context }) => {
  await page.goto("./");
  await button(page, "Lessons").click();
  const opened = context.waitForEvent("page");
  await page.getByRole("link", { name: "Example course page" }).click();
  const course = await opened;
  const chapters = course.locator("main > section");
  await expect(chapters.getByRole("heading", { level: 2 })).toHaveText([
    "What a message is",
    "Acknowledgements",
    "Confirms and returns",
  ]);
  for (const chapter of await chapters.all()) {
    const lessons = await chapter.locator("warren-playground[lesson]").all();
    for (const embed of lessons) {
      await embed.scrollIntoViewIfNeeded();
      const { title } = readLesson(await embed.getAttribute("lesson"));
      await expect(panelOf(embed.frameLocator("iframe"))).toContainText(title);
    }
    await expect(codeOf(panelOf(lessons.at(-1).frameLocator("iframe")))).toBeVisible();
    const question = chapter.locator("fieldset").first();
    await expect(question.locator("p:visible")).toHaveCount(0);
    await question.getByRole("radio").first().check();
    await expect(question.locator("p:visible")).toContainText("No.");
    await question.getByRole("radio").nth(1).check();
    await expect(question.locator("p:visible")).toContainText("Right.");
  }
  const sandbox = course.locator("warren-playground:not([lesson])");
  await sandbox.scrollIntoViewIfNeeded();
  await button(sandbox.frameLocator("iframe"), "Publish").click();
  await expect(sandbox.frameLocator("iframe").getByRole("group", { name: "ledger" })).toContainText("1 confirmed");
});

test("on a phone the course page fits, is accessible, and hears a lesson's result", async ({ page }) => {
  await page.setViewportSize({ width: 390, height: 844 });
  await page.goto("./course/index.html");
  const embed = page.locator("warren-playground[lesson=body-and-properties]");
  await embed.evaluate((element) => element.addEventListener("result", ({ detail }) => (window.result = detail)));
  await embed.scrollIntoViewIfNeeded();
  await complete(embed.frameLocator("iframe"), readLesson("body-and-properties"), 0, 1);
  await expect.poll(() => page.evaluate(() => window.result)).toMatchObject({ step: 1, steps: 3, progress: "1" });
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
  await expectAccessible(page);
});

test("the course page runs the reader's code, and lists what they answered", async ({ page }) => {
  await page.goto("./course/index.html");
  const embed = page.locator("warren-playground[lesson=code-hello]");
  await embed.scrollIntoViewIfNeeded();
  const [app, [step]] = [embed.frameLocator("iframe"), readLesson("code-hello").steps];
  await answer(panelOf(app), step, false);
  await solve(app, { ...step, question: undefined });
  await expect(app.getByRole("group", { name: "program send" })).toContainText("Sent");
  await expect(page.getByRole("row").last().getByRole("cell")).toHaveText([/How many messages does reader get/, "Wrong: One", "1"]);
});
