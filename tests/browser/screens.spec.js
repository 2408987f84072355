// The same journey on a phone, in a frame, on a laptop and on a big screen.
import { readFileSync } from "node:fs";

import { dist, expect, expectAccessible, test } from "./harness/index.js";
import { answer, button, codeOf, goOn, panelOf, readLesson, solve } from "./harness/learner.js";
import { card, fileMenu, ledger, press } from "./harness/steps.js";

test.use({ controls: "few" });

const MAIN = "button.main, .answer, .verbs > button:not(.square, .chip)";

/** Sizes are as drawn, after the page's zoom and the board's. */
async function expectTargets(app, isPhone) {
  const small = await app.locator("body").evaluate((body, main) => {
    const targets = (body.querySelector("dialog[open]") ?? body).querySelectorAll("button, select, input:not([type=checkbox])");
    return [...targets]
      .filter((target) => target.checkVisibility({ visibilityProperty: true }) && !target.closest(".told, .sr-only"))
      .map((target) => ({ target, box: target.getBoundingClientRect(), least: main && target.matches(main) ? 44 : 24 }))
      .filter(({ box, least }) => Math.min(box.width, box.height) < least - 0.1)
      .map(({ target, box }) => `${target.ariaLabel ?? target.textContent}: ${box.width} × ${box.height}`);
  }, isPhone && MAIN);
  expect(small).toEqual([]);
}

/** Runs in the page: what cuts an element off. Under the board's scale, a viewport ratio rounds to just below 1. */
function clippedBy(element) {
  const [box, clips] = [element.getBoundingClientRect(), [["window", new DOMRect(0, 0, innerWidth, innerHeight)]]];
  for (let around = element.parentElement; around; around = around.parentElement) {
    if (getComputedStyle(around).overflow !== "visible") clips.push([around.className, around.getBoundingClientRect()]);
  }
  const cuts = ([, clip]) => box.left < clip.left || box.right > clip.right || box.top < clip.top || box.bottom > clip.bottom;
  return clips.filter(cuts).map(([name]) => name);
}

async function openAt(page, id, progress) {
  await page.addInitScript(([id, progress]) => localStorage.setItem(`warren-lesson:${id}`, progress), [id, progress]);
  await page.goto(`./#lesson=${id}`);
  await page.reload();
  await expect(panelOf(page)).toContainText(`Step ${progress.length + 1} of`);
  return readLesson(id).steps[progress.length];
}

const readExample = (id) => JSON.parse(readFileSync(`${dist}/examples/${id}.json`, "utf8"));
const heightOf = async (locator) => (await locator.boundingBox()).height;
const widthOf = async (locator) => (await locator.boundingBox()).width;

for (const [width, height] of [[390, 844], [800, 500], [1366, 768], [1920, 1080]]) {
  test(`${width}×${height}: the board, the course and a lesson are accessible, with targets large enough`, async ({ page }) => {
    test.slow();
    const look = async () => {
      await expectTargets(page, width < 500);
      await expectAccessible(page);
    };
    await page.setViewportSize({ width, height });
    await page.goto("./#example");
    await press(page, "Publish");
    await expect(button(page, "Ack")).toBeVisible();
    await look();

    const step = await openAt(page, "nack-and-reject", "11");
    await look();
    await solve(page, step);
    await look();
    await goOn(page);
    await press(page, "Lesson menu");
    await page.getByRole("menuitem", { name: "All lessons" }).click();
    await expect(button(page, "Continue the course")).toBeInViewport();
    await look();
  });

  test(`${width}×${height}: so are the gallery, a lesson with code, presenter mode and an embed`, async ({ page, host, site }) => {
    const look = async (app = page) => {
      await expectTargets(app, width < 500);
      await expectAccessible(page);
    };
    await page.setViewportSize({ width, height });
    await page.goto("./#lesson=code-hello");
    await answer(panelOf(page), readLesson("code-hello").steps[0]);
    await expect(codeOf(panelOf(page))).toBeVisible();
    await look();

    await page.goto("./?presenter=true#example=hello-world");
    await press(page, "Publish");
    await expect(ledger(page)).toContainText("1 done");
    await look();
    await fileMenu(page, "Examples…");
    await expect(page.getByRole("dialog").locator("img").first()).toBeVisible();
    await look();

    await page.goto(host.put("index.html", `<!doctype html><html lang="en"><title>A course</title>
      <script src="${site.url}embed.js"></script><warren-playground lesson="why-a-queue"></warren-playground>`));
    await solve(page.frameLocator("iframe"), readLesson("why-a-queue").steps[0]);
    await look(page.frameLocator("iframe"));
  });

  test(`${width}×${height}: a zoomed-out board is accessible`, async ({ page }) => {
    await page.setViewportSize({ width, height });
    await page.goto("./#example=symfony-messenger");
    await expect(card(page, "publisher bus")).toBeVisible();
    while (!(await page.locator(".world.far").count())) {
      await press(page, "View");
      await page.getByRole("menuitem", { name: "Zoom out" }).click();
    }
    await expectAccessible(page);
  });
}

test("on a phone every answer is in view, and the board keeps its size when the result comes", async ({ page }) => {
  await page.setViewportSize({ width: 390, height: 720 });
  const step = await openAt(page, "nack-and-reject", "11");
  for (const { text } of step.question.answers) await expect(button(page, text)).toBeInViewport({ ratio: 1 });
  await answer(panelOf(page), step);
  const worker = card(page, "consumer worker");
  for (const delivery of [0, 1]) await expect.poll(() => button(worker, "Nack").nth(delivery).evaluate(clippedBy)).toEqual([]);
  const before = await widthOf(worker);
  await button(worker, "Other ways to settle").nth(1).click();
  await page.getByRole("menuitem", { name: "Nack multiple, without requeue" }).click();
  await expect(panelOf(page).getByRole("heading", { name: "Right" })).toBeInViewport();
  expect(await widthOf(worker)).toBe(before);
});

for (const [width, height] of [[390, 844], [800, 500]]) {
  test(`${width}×${height}: every board of the gallery has targets large enough`, async ({ page }) => {
    await page.setViewportSize({ width, height });
    for (const { id } of readExample("index")) {
      await page.goto(`./#example=${id}`);
      await expect(page.getByRole("region", { name: "Caption" })).toHaveText(readExample(id).caption);
      await expect(button(page, "Publish").first()).toBeVisible();
      await expectTargets(page, width < 500);
    }
  });
}

test("in a short frame on a phone the board scrolls, clear of the narration", async ({ page, host, site }) => {
  await page.setViewportSize({ width: 390, height: 844 });
  await page.goto(host.put("index.html", `<body style="margin:0"><iframe src="${site.url}#example" width="100%" height="500" style="border:0"></iframe>`));
  const app = page.frameLocator("iframe");
  await press(app, "Publish");
  await button(app, "Ack").scrollIntoViewIfNeeded();
  await expectTargets(app, true);
  const [ack, narration] = [await button(app, "Ack").boundingBox(), await app.locator(".told").boundingBox()];
  expect(ack.y + ack.height).toBeLessThanOrEqual(narration.y);
  await press(app, "Ack");
  await expect(ledger(app)).toContainText("1 done");
});

test("a lesson's code is coloured, wraps between words, and leaves the task in view", async ({ page }) => {
  await page.setViewportSize({ width: 800, height: 500 });
  const lesson = readLesson("ack");
  const line = 'channel.basic_publish(exchange="", routing_key="x-dead-letter", body=None)  # send\n';
  lesson.steps = [{ ...lesson.steps[0], question: undefined, text: `\`\`\`python\n${line.repeat(30)}\`\`\`\n\n${"Words. ".repeat(80)}` }];
  await page.goto("./");
  await page.locator("input[type=file]").setInputFiles({ name: "a.json", mimeType: "application/json", buffer: Buffer.from(JSON.stringify(lesson)) });
  const code = panelOf(page).locator("pre");
  await expect(code.locator(".comment").first()).toHaveText("# send");
  await expect(code.locator(".keyword").first()).toHaveText("None");
  const broken = await code.evaluate((pre) => {
    const [texts, words] = [document.createTreeWalker(pre, NodeFilter.SHOW_TEXT), []];
    while (texts.nextNode()) {
      for (const { 0: word, index } of texts.currentNode.data.matchAll(/[\w-]+/g)) {
        const range = new Range();
        range.setStart(texts.currentNode, index);
        range.setEnd(texts.currentNode, index + word.length);
        if (range.getClientRects().length > 1) words.push(word);
      }
    }
    return words;
  });
  expect(broken).toEqual([]);
  await expect(panelOf(page).locator(".task")).toBeInViewport({ ratio: 1 });
});

test("presenter mode enlarges text and cards, lasts through a talk, and leaves gestures true", async ({ page }) => {
  await page.setViewportSize({ width: 1920, height: 1080 });
  await page.goto("./#lesson=ack");
  const title = panelOf(page).getByRole("heading", { level: 2 });
  const usual = await heightOf(title);
  expect(usual).toBeGreaterThan(28);
  await press(page, "Lesson menu");
  await page.getByRole("menuitemcheckbox", { name: "Presenter mode" }).click();
  await expect.poll(() => heightOf(title)).toBeGreaterThan(1.25 * usual);
  expect(await heightOf(button(page, "Publish"))).toBeGreaterThan(50);

  await page.goto("./?presenter=true#example");
  await press(page, "File");
  const [opener, menu] = [await button(page, "File").boundingBox(), await page.getByRole("menu").boundingBox()];
  expect(menu.x + menu.width).toBeGreaterThan(opener.x);
  expect([menu.x + menu.width <= 1920, menu.y + menu.height <= 1080]).toEqual([true, true]);
  await page.getByRole("menuitem", { name: "New from the example" }).click();
  await expect(page.locator(".app")).toHaveClass(/presenter/);
  const queue = card(page, "queue emails");
  const before = await queue.boundingBox();
  await page.mouse.move(before.x + 60, before.y + 30);
  await page.mouse.down();
  await page.mouse.move(before.x + 60, before.y + 130, { steps: 4 });
  await expect.poll(async () => Math.abs((await queue.boundingBox()).y - before.y - 100)).toBeLessThan(20);
  await page.mouse.up();
  await expectAccessible(page);
});

test("the stylesheet does without light-dark(), and a chosen theme outranks the system's", async ({ page }) => {
  await page.emulateMedia({ colorScheme: "dark" });
  for (const [theme, colour] of [["auto", "rgb(21, 23, 28)"], ["light", "rgb(247, 246, 243)"]]) {
    await page.goto(`./?theme=${theme}#example`);
    await expect(page.locator("body")).toHaveCSS("background-color", colour);
  }
  expect(await page.locator("style").first().textContent()).not.toContain("light-dark");
});

test("the course has a clear start, and says what comes next", async ({ page }) => {
  await page.goto("./#example");
  await press(page, "Lessons");
  await press(page.getByRole("dialog"), "Start the course");
  await expect(panelOf(page)).toContainText("Lesson 1 of");
  for (const step of readLesson("why-a-queue").steps) {
    await solve(page, step);
    await goOn(page);
  }
  await expect(panelOf(page)).toContainText(`Up next${readLesson("index")[1].title}`);
  await press(page, "Lessons");
  await press(page, "Continue the course");
  await expect(panelOf(page)).toContainText("Lesson 2 of");
});

test("stored code comes back, and Test my code shows the download of its runtime", async ({ page, context }) => {
  const stored = JSON.parse(readFileSync(new URL("../lesson/fixtures/stored-code-1.json", import.meta.url), "utf8"));
  await page.addInitScript((stored) => window === top && Object.assign(localStorage, stored), stored);
  await page.goto("./#lesson=code-hello");
  const panel = panelOf(page);
  await press(panel, "Bring back my code");
  await expect(codeOf(panel)).toContainText('echo "set aside";');
  await panel.getByRole("tab", { name: "JavaScript" }).click();
  await expect(codeOf(panel)).toContainText("console.log(`mine`);");

  let release;
  const released = new Promise((resolve) => (release = resolve));
  await context.route("**/runtimes/**", (route) => released.then(() => route.continue()));
  await press(panel, "Test my code");
  await expect(panel.getByRole("progressbar", { name: "Loading JavaScript" })).toBeInViewport();
  release();
  await expect(panel.getByRole("heading", { name: "Not yet" })).toBeVisible({ timeout: 30_000 });
  await expect(panel.getByRole("progressbar")).toHaveCount(0);
});
