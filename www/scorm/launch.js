// The SCO of an exported package: it plays lessons in a frame and reports their results to the LMS.

/**
 * @typedef {Record<"LMSInitialize" | "LMSCommit" | "LMSFinish" | "LMSGetValue", (text: string) => string>
 *   & { LMSSetValue: (name: string, value: string) => string }} Api
 * @typedef {[progress: string, score: number, complete: 0 | 1]} Standing
 */

/** @type {{ title: string, lessons: { title: string, lesson: string | object }[] }} */
const course = JSON.parse(Reflect.get(globalThis, "warrenCourse"));

const frame = /** @type {HTMLIFrameElement} */ (document.querySelector("iframe"));
const picker = /** @type {HTMLSelectElement} */ (document.querySelector("select"));
const nextButton = /** @type {HTMLButtonElement} */ (document.querySelector("#next"));
const exitButton = /** @type {HTMLButtonElement} */ (document.querySelector("#exit"));
const statusLine = /** @type {HTMLElement} */ (document.querySelector("[role=status]"));

/**
 * The LMS puts `API` on a window above this one, or above the one that opened it.
 * @param {Window | null} start
 * @returns {Api | undefined}
 */
function findApi(start) {
  for (let at = start; at; at = at === at.parent ? null : at.parent) {
    try {
      if (Reflect.get(at, "API")) return Reflect.get(at, "API");
    } catch {
      // A window of another site cannot be read, but one above it may be.
    }
  }
  return undefined;
}

function connect() {
  const found = findApi(window) ?? findApi(window.top?.opener);
  return String(found?.LMSInitialize("")) === "true" ? found : undefined;
}

let api = connect();
const startedAt = Date.now();

// Such as "101,66,1;1,33,0;,0,0": one standing for each lesson, in order.
const saved = (api?.LMSGetValue("cmi.suspend_data") ?? "").split(";");
const standings = course.lessons.map((_, index) => {
  const [progress = "", score, complete] = saved[index]?.split(",") ?? [];
  return /** @type {Standing} */ ([progress, Number(score) || 0, complete === "1" ? 1 : 0]);
});
let current = Number(api?.LMSGetValue("cmi.core.lesson_location"));
if (!course.lessons[current]) current = 0;

const finishedCount = () => standings.filter(([, , complete]) => complete).length;
const courseScore = () => Math.round(standings.reduce((sum, [, score]) => sum + score, 0) / standings.length);

function draw() {
  const options = course.lessons.map(({ title }, index) => new Option(`${standings[index][2] ? "✓ " : ""}${title}`));
  picker.replaceChildren(...options);
  picker.selectedIndex = current;
  picker.hidden = nextButton.hidden = options.length === 1;
  nextButton.disabled = current === options.length - 1;
  exitButton.hidden = !api;
  statusLine.textContent = api
    ? `${finishedCount()} of ${options.length} finished. Score: ${courseScore()}%`
    : "No learning platform answered, so results are not recorded.";
}

function report() {
  draw();
  if (!api) return;
  const values = {
    "cmi.core.score.min": 0,
    "cmi.core.score.max": 100,
    "cmi.core.score.raw": courseScore(),
    "cmi.core.lesson_status": finishedCount() === standings.length ? "completed" : "incomplete",
    "cmi.core.lesson_location": current,
    "cmi.core.exit": "suspend",
    "cmi.suspend_data": standings.join(";"),
  };
  for (const [name, value] of Object.entries(values)) api.LMSSetValue(name, String(value));
  if (String(api.LMSCommit("")) !== "true") statusLine.textContent = "The learning platform did not save this result.";
}

function finish() {
  const seconds = Math.floor((Date.now() - startedAt) / 1000);
  const parts = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60, seconds % 60];
  api?.LMSSetValue("cmi.core.session_time", parts.map((part) => String(part).padStart(2, "0")).join(":"));
  api?.LMSFinish("");
  api = undefined;
}

/** @param {number} index */
function openLesson(index) {
  current = index;
  const load = { warren: 1, id: index, command: "load", lesson: course.lessons[index].lesson, progress: standings[index][0] };
  frame.contentWindow?.postMessage(load, "*");
  report();
}

/** @param {{ lesson: string, progress: string, score: number, complete: boolean }} result */
function record({ lesson: id, progress, score, complete }) {
  const index = course.lessons.findIndex(({ lesson }) => (Reflect.get(Object(lesson), "id") ?? lesson) === id);
  if (index < 0) return;
  // Taking a lesson again never costs the learner what they had earned.
  const [, best, wasComplete] = standings[index];
  standings[index] = [progress, Math.max(best, score), complete ? 1 : wasComplete];
  report();
}

addEventListener("message", ({ source, data }) => {
  if (source !== frame.contentWindow || data?.warren !== 1) return;
  if (data.event === "ready") openLesson(current);
  if (data.event === "result") record(data.detail);
  if (data.error) statusLine.textContent = data.error;
});
addEventListener("pagehide", finish);
picker.addEventListener("change", () => openLesson(picker.selectedIndex));
nextButton.addEventListener("click", () => openLesson(current + 1));
exitButton.addEventListener("click", () => {
  finish();
  for (const control of [frame, picker, nextButton, exitButton]) control.remove();
  statusLine.textContent = "Your progress is saved. You can close this window.";
});

document.title = course.title;
frame.src = "warren.html#embed";
draw();
