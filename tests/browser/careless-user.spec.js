// A seeded random user who holds a model of the document, and finds all of it after every reload.
// WARREN_ACTIONS sets how long it goes on, and WARREN_SEED which run it is.
import { editorOf, startWriting } from "./harness/author.js";
import { expect, test } from "./harness/index.js";
import { card, fillStorage, press } from "./harness/steps.js";

const actions = Number(process.env.WARREN_ACTIONS ?? 400);
const seed = Number(process.env.WARREN_SEED ?? 1);
const ACTIONS_PER_VISIT = 50;

/**
 * Runs in the page. An edit changes the model as the user means it to, and nothing else may change the board.
 * Returns the model, and what was done if the board stopped matching it.
 */
async function wander({ seed, count, model, isWriting }) {
  const { document, Event, KeyboardEvent, MouseEvent, PointerEvent, requestAnimationFrame } = globalThis;
  const random = (below) => Math.floor(((seed = (seed * 48271) % 2147483647) / 2147483647) * below);
  const any = (list) => list[random(list.length)];
  const all = (selector) => [...document.querySelectorAll(selector)].filter((it) => it.checkVisibility() && !it.disabled);
  const frame = () => new Promise(requestAnimationFrame);
  const cards = () => [...document.querySelectorAll(".card")].map((it) => it.ariaLabel).sort();
  const isSame = (a, b) => `${a}` === `${b}`;
  const key = (target, init) => target.dispatchEvent(new KeyboardEvent("keydown", { bubbles: true, ...init }));
  const history = { past: [], future: [] };

  function edited(next) {
    history.past.push(model.cards);
    [history.future, model.cards] = [[], next.sort()];
  }

  /** Both clicks go to whatever is at one spot by then. */
  async function doubleClick(control) {
    const { x, y, width, height } = control?.getBoundingClientRect() ?? {};
    const at = { bubbles: true, cancelable: true, clientX: x + width / 2, clientY: y + height / 2 };
    if (!control?.contains(document.elementFromPoint(at.clientX, at.clientY))) return;
    for (const detail of [1, 2]) {
      const target = document.elementFromPoint(at.clientX, at.clientY);
      for (const type of ["mousedown", "mouseup", "click"]) target.dispatchEvent(new MouseEvent(type, { ...at, detail }));
      await frame();
    }
  }

  /** It may take back something that was no edit of a card, such as a reset or an action in the past. */
  async function travel(from, to) {
    document.activeElement.blur();
    key(document.body, { key: "z", ctrlKey: true, shiftKey: from === history.future });
    await frame();
    model.title = titleField()?.value ?? model.title;
    if (!isSame(cards(), from.at(-1))) return;
    to.push(model.cards);
    model.cards = from.pop();
  }

  /** An edit in the past asks first if the later edits that it keeps would drop messages. */
  async function agree() {
    await frame();
    all("button").find((it) => it.textContent === "Apply anyway")?.click();
    await frame();
  }

  const titleField = () => all("label").find((it) => /^Title/.test(it.textContent))?.control;
  const deselect = () => (document.activeElement.blur(), key(document.body, { key: "Escape" }), frame());
  const cardButton = () => any(all(".card .body button:not(.more), .card button.main").filter((it) => !/^(message|Connect)/.test(it.ariaLabel)));
  const moves = {
    press: () => cardButton()?.click(),
    publish: () => any(all(".card button.main"))?.click(),
    doubleClick: () => doubleClick(cardButton()),
    transport: () => any(all('[aria-label="transport"] button').filter((it) => /^(Play|Pause|Step|Reset)/.test(it.ariaLabel)))?.click(),
    rewind() {
      const [scrubber] = all("footer [type=range]");
      if (!scrubber) return;
      scrubber.value = random(Number(scrubber.max) + 1);
      for (const type of ["input", "change"]) scrubber.dispatchEvent(new Event(type, { bubbles: true }));
    },
    async add() {
      if (model.cards.length > 8) return;
      // A new card is wired to the selected one, which may bring a queue with it.
      await deselect();
      const kind = any(["publisher", "exchange", "queue", "consumer"]);
      all(`[aria-label="Add ${kind}"]`)[0].click();
      await agree();
      const added = cards().find((name) => name.startsWith(kind) && !model.cards.includes(name));
      edited([...model.cards, added ?? `a new ${kind}`]);
    },
    async remove() {
      const name = any(model.cards.filter((name) => /-\d+$/.test(name)));
      const doomed = document.querySelector(`.card[aria-label="${name}"]`);
      if (!doomed) return;
      for (const type of ["pointerdown", "pointerup"]) doomed.dispatchEvent(new PointerEvent(type, { bubbles: true, isPrimary: true }));
      doomed.focus();
      key(doomed, { key: "Delete" });
      await agree();
      edited(model.cards.filter((other) => other !== name));
    },
    undo: () => deselect().then(() => travel(history.past, history.future)),
    redo: () => deselect().then(() => travel(history.future, history.past)),
    /** The field is not left, so a reload may come while it is being typed in. */
    async type() {
      if (!isWriting) await deselect();
      const field = titleField();
      if (!field) return;
      field.focus();
      field.value = model.title = `Title ${random(1e6)}`;
      field.dispatchEvent(new Event("input", { bubbles: true }));
    },
  };

  const done = [];
  for (let left = count; left > 0; left--) {
    done.push(left === 1 && random(2) ? "type" : any([...Object.keys(moves), "publish", "press", "add"]));
    await moves[done.at(-1)]();
    await frame();
    if (!isSame(cards(), model.cards)) return { model, mismatch: { done: done.join(" "), shown: cards() } };
  }
  return { model };
}

const titleOf = (page, isWriting) => (isWriting ? editorOf(page) : page.getByRole("complementary")).getByLabel("Title").first();
const cardsOf = (page) => page.locator(".card").evaluateAll((cards) => cards.map((it) => it.ariaLabel).sort());

const freeStorage = (page) =>
  page.evaluate(() => Object.keys(localStorage).forEach((key) => key.startsWith("filler") && localStorage.removeItem(key)));

async function editInSecondTab(context, model, isWriting) {
  const other = await context.newPage();
  await other.goto("./");
  if (isWriting) {
    await press(other, "Lessons");
    await press(other, "Continue your draft");
  }
  await expect(titleOf(other, isWriting)).toHaveValue(model.title);
  await titleOf(other, isWriting).fill((model.title += " again"));
  await other.reload();
  await other.close();
}

for (const [what, isWriting] of [["a playground", false], ["a lesson draft", true]]) {
  test(`${actions / 2} careless actions from seed ${seed} lose nothing of ${what}`, async ({ page, context }) => {
    test.setTimeout(120_000 + actions * 200);
    page.on("dialog", (leaving) => leaving.accept());
    await (isWriting ? startWriting(page) : page.goto("./"));
    await expect(card(page, "queue emails")).toBeVisible();
    await titleOf(page, isWriting).fill("Mine");
    await titleOf(page, isWriting).blur();
    let model = { title: "Mine", cards: await cardsOf(page) };

    for (let visit = 0; visit < actions / 2 / ACTIONS_PER_VISIT; visit++) {
      if (visit % 4 === 1) await fillStorage(page);
      const wandered = await page.evaluate(wander, { seed: seed * 7919 + visit * 104_729, count: ACTIONS_PER_VISIT, model, isWriting });
      ({ model } = wandered);
      expect(wandered.mismatch, `visit ${visit} expected ${model.cards}`).toBeUndefined();
      await page.reload();
      if (visit % 4 === 3) {
        await editInSecondTab(context, model, isWriting);
        await page.reload();
      }
      await expect.poll(() => cardsOf(page), `after visit ${visit}`).toEqual(model.cards);
      await expect(titleOf(page, isWriting), `after visit ${visit}`).toHaveValue(model.title);
      await freeStorage(page);
    }
  });
}
