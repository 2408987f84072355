import { expect, expectAccessible, test } from "./harness/index.js";
import { button, complete, panelOf, readLesson } from "./harness/learner.js";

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
    expect(lessons).toHaveLength(3);
    for (const embed of lessons) {
      await embed.scrollIntoViewIfNeeded();
      const { title } = readLesson(await embed.getAttribute("lesson"));
      await expect(panelOf(embed.frameLocator("iframe"))).toContainText(title);
    }
    await chapter.getByText("PHP (php-amqplib)").click();
    await expect(chapter.locator("pre:visible")).toContainText("$channel->");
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
  const embed = page.locator("warren-playground").first();
  await embed.evaluate((element) => element.addEventListener("result", ({ detail }) => (window.result = detail)));
  await embed.scrollIntoViewIfNeeded();
  await complete(embed.frameLocator("iframe"), readLesson("body-and-properties"), 0, 1);
  await expect.poll(() => page.evaluate(() => window.result)).toMatchObject({ step: 1, steps: 3, progress: "1" });
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
  await expectAccessible(page);
});
