import { button, card, centre, drag, line, sidePanel } from "./board.js";
import { expect, expectAccessible, openScenario, test } from "./harness/index.js";

const NAMES = ["ann", "bob", "eve"];
const board = line({ consumers: NAMES.map((name, index) => ({ name, queues: ["jobs"], prefetch: index + 1 })) });
const consumer = (page, name) => card(page, `consumer ${name}`);
const title = (page, name) => consumer(page, name).getByText(name, { exact: true });
const lefts = (page) => Promise.all(NAMES.map(async (name) => Math.round((await consumer(page, name).boundingBox()).x)));

test.beforeEach(({ page }) => openScenario(page, board));

test("cards that are clicked with Shift or Ctrl are edited and dragged together", async ({ page }) => {
  await title(page, "ann").click();
  await title(page, "bob").click({ modifiers: ["Shift"] });
  await title(page, "eve").click({ modifiers: ["ControlOrMeta"] });
  await title(page, "bob").click({ modifiers: ["Shift"] });
  await expect(sidePanel(page).getByRole("heading", { name: "2 consumers" })).toBeVisible();
  await expectAccessible(page);
  await sidePanel(page).getByLabel("Prefetch").fill("7");
  await page.keyboard.press("Enter");
  await expect(page.getByText("0 of prefetch 7")).toHaveCount(2);

  const [before, [x, y]] = [await lefts(page), await centre(title(page, "eve"))];
  await drag(page, [x, y], [x + 40, y]);
  await expect.poll(async () => (await lefts(page)).map((left, index) => Math.round((left - before[index]) / 10))).toEqual([4, 0, 4]);
  await button(page, "Undo").click();
  await expect.poll(() => lefts(page)).toEqual(before);
});

test("a box selects what it touches, and one undo brings back all that Delete took", async ({ page }) => {
  const ann = await consumer(page, "ann").boundingBox();
  await page.keyboard.down("Shift");
  await drag(page, [ann.x + ann.width + 20, ann.y + 5], await centre(consumer(page, "bob")));
  await page.keyboard.up("Shift");
  await expect(page.getByText("2 consumers selected.")).toBeVisible();
  await page.keyboard.press("Delete");
  await expect(page.getByRole("group", { name: /^consumer / })).toHaveCount(1);
  await page.keyboard.press("ControlOrMeta+z");
  await expect(page.getByRole("group", { name: /^consumer / })).toHaveCount(3);
});

test("the keyboard selects cards one by one or all at once, and moves them", async ({ page }) => {
  await consumer(page, "ann").press("Shift+Enter");
  await consumer(page, "bob").press("Shift+Enter");
  const before = await lefts(page);
  await page.keyboard.press("ArrowRight");
  await expect.poll(async () => (await lefts(page)).map((left, index) => left > before[index])).toEqual([true, true, false]);
  await page.keyboard.press("ControlOrMeta+a");
  await button(sidePanel(page), "Only 3 consumers").click();
  await expect(sidePanel(page).getByLabel("Prefetch")).toHaveAttribute("placeholder", "(mixed)");
  await page.keyboard.press("Escape");
  await expect(page.getByText("3 consumers selected.")).toBeHidden();
});
