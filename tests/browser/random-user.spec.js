// A seeded random user. WARREN_ACTIONS sets how long it goes on, and WARREN_SEED which run it is.
import { button, card } from "./board.js";
import { expect, test } from "./harness/index.js";

const actions = Number(process.env.WARREN_ACTIONS ?? 300);
const seed = Number(process.env.WARREN_SEED ?? 1);
const ACTIONS_PER_VISIT = 100;

/** Runs in the page: presses, types, drags and scrubs at random. Returns the first ledger that does not add up. */
async function wander({ seed, count }) {
  const { document, Event, KeyboardEvent, PointerEvent, requestAnimationFrame } = globalThis;
  const random = (below) => Math.floor(((seed = (seed * 48271) % 2147483647) / 2147483647) * below);
  const any = (list) => list[random(list.length)];
  const all = (selector) => [...document.querySelectorAll(selector)].filter((it) => it.checkVisibility() && !it.closest("[inert]"));
  const send = (element, event) => element?.dispatchEvent(event);
  const click = (selector) => any(all(selector))?.click();
  const texts = ["", "0", "1", "3", "250", "-1", "99999999999999999999", "#", "a.*", "order.#", "emails", "amq.x", "<b>é", "{{n}}", "{"];
  const keys = ["Escape", "Enter", "c", "d", "F2", "Delete", "ArrowLeft", "ArrowDown", ".", ",", "j", "+", "-", "0"];

  function fill(field) {
    if (!field) return;
    field.focus();
    if (field.type === "range") field.value = random(Number(field.max) + 1);
    else if (field.options) field.selectedIndex = random(field.options.length);
    else field.value = any(texts);
    for (const type of ["input", "change"]) send(field, new Event(type, { bubbles: true }));
    field.blur();
  }

  function tap(element) {
    const { x, y } = element?.getBoundingClientRect() ?? { x: 0, y: 0 };
    const at = { bubbles: true, isPrimary: true, pointerId: 1, clientX: x + 5, clientY: y + 5 };
    for (const type of ["pointerdown", "pointerup"]) send(element, new PointerEvent(type, at));
  }

  const moves = [
    [8, () => click(".card .body button:not(.more)")],
    [3, () => click(".card button.main")],
    [2, () => click(".card .more, .port, .labels button")],
    [2, () => click(all(".card").length < 14 ? ".toolbar .add" : ".toolbar button:not(.add)")],
    [1, () => click(".toolbar button:not(.add)")],
    [3, () => click("footer button")],
    [2, () => tap(any(all(".card")))],
    [3, () => click(".side :is(button, summary, [type=checkbox])")],
    [3, () => fill(any(all(":is(.side, .stage) :is(input:not([type=checkbox]), textarea, select)")))],
    [1, () => fill(all("[type=range]")[0])],
    [1, () => send(any(all(".card")), new KeyboardEvent("keydown", { key: any(keys), bubbles: true }))],
    [1, () => send(document.body, new KeyboardEvent("keydown", { key: "z", ctrlKey: true, shiftKey: !random(3), bubbles: true }))],
  ].flatMap(([weight, move]) => Array(weight).fill(move));

  for (let done = 0; done < count; done++) {
    const asked = ["dialog button", ".popup button", ".target", ".notice button"].find((it) => all(it).length);
    if (asked && random(5)) click(asked);
    else any(moves)();
    await new Promise(requestAnimationFrame);
    const text = document.querySelector(".ledger")?.textContent ?? "";
    const ledger = Object.fromEntries([...text.matchAll(/(\d+) (\w+)/g)].map(([, number, word]) => [word, Number(number)]));
    const fates = ledger.done + ledger.waiting + ledger.refused + ledger.discarded + ledger.lost + (ledger.not ?? 0);
    if (!(fates === ledger.published + (ledger.copies ?? ledger.copy ?? 0) && ledger.confirmed <= ledger.published && ledger.duplicated <= ledger.done)) return text;
  }
  return null;
}

test(`${actions} random actions from seed ${seed} raise no error, and the ledger adds up`, async ({ page }) => {
  test.setTimeout(120_000 + actions * 200);
  await page.goto("./");
  for (let done = 0; done < actions; done += ACTIONS_PER_VISIT) {
    await expect(card(page, "ledger")).toBeVisible();
    const visit = { seed: seed * 7919 + done * 104_729, count: ACTIONS_PER_VISIT };
    expect(await page.evaluate(wander, visit), `after ${done} actions`).toBeNull();

    await page.keyboard.press("Escape");
    await button(page, "Share").click();
    const link = await page.getByRole("textbox", { name: "Link", exact: true }).inputValue();
    await page.goto("about:blank");
    await page.goto(link);
  }
  await expect(card(page, "ledger")).toBeVisible();
});
