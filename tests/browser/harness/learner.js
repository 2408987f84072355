// Plays a lesson as a learner would: by what is on the screen, with no other way into the page.
import { readFileSync } from "node:fs";
import { join } from "node:path";

import { dist, expect } from "./index.js";

export const readLesson = (id) => JSON.parse(readFileSync(join(dist, `lessons/${id}.json`), "utf8"));

export const panelOf = (app) => app.getByRole("region", { name: "Lesson", exact: true });

export const button = (scope, name) => scope.getByRole("button", { name, exact: true });

const plain = (markdown) => markdown.replaceAll("`", "");

const cardOf = (app, name) => app.getByRole("group", { name: new RegExp(`^(publisher|queue|consumer) ${name}$`) });

async function pick(app, opener, item) {
  await opener.click();
  await app.getByRole("menuitem", { name: item, exact: true }).click();
}

const replicas = (card) => card.getByRole("button", { name: /replicas up/ });

/** The actions that are not a button of their own name on their target's card. */
const GESTURES = {
  "broker-restart": (app) => button(app, "Restart broker").click(),
  "ack-twice": (app, card) => pick(app, button(card, "Mistakes"), "Ack twice"),
  "ack-on-another-channel": (app, card) => pick(app, button(card, "Mistakes"), "Ack on another channel"),
  "replica-down": (app, card) => pick(app, replicas(card), "Stop a replica"),
  "replica-up": (app, card) => pick(app, replicas(card), "Start a replica"),
};

async function act(app, { action, target, job, multiple }) {
  const card = cardOf(app, target);
  if (GESTURES[action]) return GESTURES[action](app, card);
  if (!multiple) return button(card, action[0].toUpperCase() + action.slice(1)).click();
  const delivery = Number(job.split("-").at(-1)) - 1;
  return pick(app, button(card, "Other ways to settle").nth(delivery), "Nack multiple, without requeue");
}

async function choose(panel, { settings }, { path, to }) {
  const { label, values } = settings.find((setting) => setting.path === path);
  const control = panel.getByLabel(label, { exact: true });
  if ((await control.getAttribute("type")) === "checkbox") return control.setChecked(to);
  return control.selectOption({ index: values.findIndex((value) => JSON.stringify(value) === JSON.stringify(to)) });
}

export function answer(panel, { question }, right = true) {
  return button(panel, plain(question.answers.find((one) => Boolean(one.right) === right).text)).click();
}

export const codeOf = (panel) => panel.getByRole("textbox", { name: /^Code of / });

/** Replaces the whole program, of which the editor draws only the lines in view. */
export async function typeCode(panel, source) {
  await codeOf(panel).press("ControlOrMeta+a");
  await codeOf(panel).page().keyboard.insertText(source);
}

/** In JavaScript if that is on offer, as it starts soonest. */
async function solveProgram(panel, { languages }) {
  const [language, title] = [["javascript", "JavaScript"], ["python", "Python"], ["php", "PHP"]].find(([it]) => languages[it]);
  await panel.getByRole("tab", { name: title }).click();
  await typeCode(panel, languages[language].solution);
  await button(panel, "Test my code").click();
  await expect(panel.getByRole("heading", { name: "Fixed", exact: true })).toBeVisible({ timeout: 60_000 });
}

/** Answers rightly and follows the solution, until the step is finished. */
export async function solve(app, step) {
  const panel = panelOf(app);
  if (step.question) await answer(panel, step);
  if (step.program) return solveProgram(panel, step.program);
  await speedUp(app);
  const solution = step.solution ?? [];
  if (step.goal) await expect(panel.getByRole("button", { name: /^(Next|Finish)$/ })).toHaveCount(0);
  for (const move of solution) {
    if (move.do) await act(app, move.do);
    if (move.set) await choose(panel, step, move.set);
  }
  if (step.goal && !solution.some((move) => move.do)) {
    await panel.getByRole("button", { name: /^(Run|Skip the wait|Test my fix)$/ }).click();
  }
  const verdict = step.question ? "Right" : step.goal.check ? "Fixed" : "Done";
  await expect(panel.getByRole("heading", { name: verdict, exact: true })).toBeVisible();
}

export const goOn = (app) => panelOf(app).getByRole("button", { name: /^(Next|Finish)$/ }).click();

/** Completes the steps from `first` up to `last`, or to the end. */
export async function complete(app, lesson, first = 0, last = undefined) {
  for (const [index, step] of [...lesson.steps.entries()].slice(first, last)) {
    await expect(panelOf(app)).toContainText(`Step ${index + 1} of ${lesson.steps.length}`);
    await solve(app, step);
    await goOn(app);
  }
}

async function speedUp(app) {
  if (await button(app, "Speed 16×").isVisible()) return;
  await app.getByRole("button", { name: /^Speed/ }).click();
  await app.getByRole("menuitemcheckbox", { name: "16×" }).click();
}
