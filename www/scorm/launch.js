// The SCO of an exported package: it plays lessons in a frame and reports their results to the LMS.

/**
 * @typedef {Record<string, ((...texts: string[]) => string) | undefined>} Api
 * @typedef {[progress: string, score: number, complete: 0 | 1]} Standing
 * @typedef {{ step: number, kind: string, question: string, choices: string[], chosen: number[], right_answers: number[] }} Question
 * @typedef {{ title: string, language: string, since: number, lesson: string | object }} Listing
 */

/** @type {{ title: string, edition: "1.2" | "2004", lessons: Listing[], runtimes: string[] }} */
const course = JSON.parse(Reflect.get(globalThis, "warrenCourse"));
const is2004 = course.edition === "2004";

/** What each edition calls the same things. A read that fails with any other code only says that there is no such value. */
const SCORM = is2004
  ? {
      ...{ api: "API_1484_11", prefix: "", finish: "Terminate", core: "cmi", location: "location", learner: "learner_id" },
      ...{ status: "completion_status", response: "learner_response", wrong: "incorrect" },
      ...{ unreadable: [101, 122, 123, 301], unsupported: [401, 402], mostSuspendCharacters: 64_000 },
    }
  : {
      ...{ api: "API", prefix: "LMS", finish: "Finish", core: "cmi.core", location: "lesson_location", learner: "student_id" },
      ...{ status: "lesson_status", response: "student_response", wrong: "wrong" },
      ...{ unreadable: [101, 301], unsupported: [201, 401], mostSuspendCharacters: 4096 },
    };

const frame = /** @type {HTMLIFrameElement} */ (document.querySelector("iframe"));
const picker = /** @type {HTMLSelectElement} */ (document.querySelector("select"));
const nextButton = /** @type {HTMLButtonElement} */ (document.querySelector("#next"));
const retryButton = /** @type {HTMLButtonElement} */ (document.querySelector("#retry"));
const exitButton = /** @type {HTMLButtonElement} */ (document.querySelector("#exit"));
const statusLine = /** @type {HTMLElement} */ (document.querySelector("[role=status]"));

/**
 * The LMS puts its API on a window above this one, or above the one that opened it.
 * @param {Window | null} start
 * @returns {Api | undefined}
 */
function findApi(start) {
  for (let at = start; at; at = at === at.parent ? null : at.parent) {
    try {
      if (Reflect.get(at, SCORM.api)) return Reflect.get(at, SCORM.api);
    } catch {
      // A window of another site cannot be read, but one above it may be.
    }
  }
  return undefined;
}

/**
 * A platform says no by answering "false" or, as Moodle does when it is offline, by throwing.
 * @param {() => unknown} ask
 */
function succeeds(ask) {
  try {
    return String(ask()) === "true";
  } catch {
    return false;
  }
}

const RETRY_MS = 15_000;
const MOST_ID_CHARACTERS = 255;
const MOST_TEXT_CHARACTERS = 250;
const startedAt = Date.now();

/** @type {Api | undefined} */
let api;
/** Nothing is written until the platform's record has been read, or it would replace what the learner had earned. */
let hasRecord = false;
let hasEnded = false;
/**
 * The platform has no room for what is done within a step, so the browser keeps that under this name.
 * @type {string | undefined}
 */
let learner;
/** What the platform last refused. It is empty while the platform has every result. */
let trouble = "";

/** @type {Standing[]} */
const standings = course.lessons.map(() => ["", 0, 0]);
/** For each lesson, the `answers` that the platform has as interactions. */
const reported = course.lessons.map(() => "");
/**
 * For each lesson, the questions of its latest result.
 * @type {Question[][]}
 */
const answered = course.lessons.map(() => []);
/**
 * The lessons in the order of the platform's record. Those added to the course come last, so that a record made with
 * an earlier package still fits.
 */
const recordOrder = [...course.lessons.keys()].sort((a, b) => course.lessons[a].since - course.lessons[b].since);
/**
 * The index of an interaction that the platform took only in part. The next try fills it, and adds no second one.
 * @type {string | undefined}
 */
let unfinishedInteraction;
let current = 0;
let hasOpened = false;

/** @param {Listing} listing */
const idOf = ({ lesson }) => Reflect.get(Object(lesson), "id") ?? lesson;
const finishedCount = () => standings.filter(([, , complete]) => complete).length;
const courseScore = () => Math.round(standings.reduce((sum, [, score]) => sum + score, 0) / standings.length);

/**
 * Taking a lesson again never costs the learner what they had earned.
 * @param {number} index
 * @param {Standing} standing
 */
function update(index, [progress, score, complete]) {
  const [, best, wasComplete] = standings[index];
  standings[index] = [progress, Math.max(best, score), complete || wasComplete];
}

/**
 * @param {string} name
 * @param {string[]} texts
 */
const call = (name, ...texts) => api?.[SCORM.prefix + name]?.(...texts);

/**
 * Throws if the platform cannot give the value, which it would otherwise pass off as an empty one.
 * @param {string} name
 */
function read(name) {
  const value = String(call("GetValue", name) ?? "");
  if (!value && SCORM.unreadable.includes(Number(call("GetLastError")))) throw new Error(`${name} cannot be read`);
  return value;
}

/** Starts a session and reads the learner's record, unless that is done. Says whether it now is. */
function connect() {
  const found = findApi(window) ?? findApi(window.top?.opener);
  if (!api && succeeds(() => found?.[`${SCORM.prefix}Initialize`]?.(""))) api = found;
  if (!api || hasRecord) return hasRecord;
  try {
    // Such as "101,66,1,ba..c;1,33,0;,0,0": each lesson's standing, and its answers if it has any.
    const [saved, location] = [read("cmi.suspend_data"), read(`${SCORM.core}.${SCORM.location}`)];
    for (const [position, standing] of saved.split(";").slice(0, standings.length).entries()) {
      const [index, [progress = "", score, complete, answers = ""]] = [recordOrder[position], standing.split(",")];
      reported[index] = answers;
      const [since] = standings[index];
      update(index, [since.length > progress.length ? since : progress, Number(score) || 0, complete === "1" ? 1 : 0]);
    }
    if (!hasOpened && location) current = recordOrder[Number(location)] ?? current;
    learner = read(`${SCORM.core}.${SCORM.learner}`) || undefined;
    hasRecord = true;
  } catch {
    // The next save tries again.
  }
  return hasRecord;
}

/**
 * @param {string} name
 * @param {string | number} value
 */
const write = (name, value) => succeeds(() => call("SetValue", name, String(value)));

/** @param {number} number From 1. */
const letter = (number) => String.fromCharCode("a".charCodeAt(0) + number - 1);

/**
 * An identifier holds only Latin letters and digits.
 * @param {string} text
 */
const wordsOf = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").match(/[a-z0-9]+/gi) ?? [];

/** Undefined while the platform cannot say. */
function interactionCount() {
  try {
    return api && read("cmi.interactions._count");
  } catch {
    return undefined;
  }
}

/** Whether the last call was refused as "not implemented" or "invalid argument", which no retry would change. */
const lacksElement = () => succeeds(() => SCORM.unsupported.includes(Number(call("GetLastError"))));

/**
 * Adds one attempt at a question to the platform's list. Says whether it is there, or never can be.
 * @param {Listing} listing
 * @param {Question} question
 * @param {number} attempt From 0.
 */
function addInteraction(listing, { step, kind, question, choices, chosen, right_answers }, attempt) {
  if (unfinishedInteraction === undefined) {
    const count = interactionCount();
    if (count === undefined) return false;
    // Interactions are optional, and a platform without them has no count.
    if (!/^\d+$/.test(count)) return true;
    unfinishedInteraction = count;
  }
  // In SCORM 1.2 an interaction has no text, so its id holds as much of the question as an id can.
  const id = [idOf(listing).replaceAll(".", "-"), `step${step}`, `attempt${attempt + 1}`, ...wordsOf(question)].join("_");
  /** @param {number} number SCORM 1.2 names a choice by one character. */
  const choice = (number) => [letter(number), ...wordsOf(is2004 ? choices[number - 1] : "")].join("_").slice(0, MOST_TEXT_CHARACTERS);
  const description = [...question.replaceAll("`", "").replace(/\s+/g, " ")].slice(0, MOST_TEXT_CHARACTERS).join("");
  /** @param {string} name @param {string | number} value */
  const set = (name, value) => write(`cmi.interactions.${unfinishedInteraction}.${name}`, value) || lacksElement();
  const isWhole =
    set("id", id.slice(0, MOST_ID_CHARACTERS)) &&
    set("type", "choice") &&
    (!is2004 || set("description", `{lang=${listing.language}}${description}`)) &&
    right_answers.every((right, index) => set(`correct_responses.${index}.pattern`, choice(right))) &&
    set("weighting", kind === "quiz" && attempt === 0 ? 1 : 0) &&
    set(SCORM.response, choice(chosen[attempt])) &&
    set("result", right_answers.includes(chosen[attempt]) ? "correct" : SCORM.wrong);
  if (isWhole) unfinishedInteraction = undefined;
  return isWhole;
}

/** Adds the attempts that the platform does not have yet, and says whether it has them all. */
function addInteractions() {
  for (const [index, questions] of answered.entries()) {
    for (const question of questions) {
      const steps = reported[index].split(".");
      for (let attempt = steps[question.step - 1]?.length ?? 0; attempt < question.chosen.length; attempt++) {
        if (!addInteraction(course.lessons[index], question, attempt)) return false;
        steps[question.step - 1] = (steps[question.step - 1] ?? "") + letter(question.chosen[attempt]);
        reported[index] = steps.join(".");
      }
    }
  }
  return true;
}

/** Standings always fit. Where answers do not, those of the lessons furthest from the open one are left out. */
function suspendData() {
  let room = SCORM.mostSuspendCharacters - standings.join(";").length;
  const entries = standings.map(String);
  for (const index of [...entries.keys()].sort((a, b) => Math.abs(a - current) - Math.abs(b - current))) {
    if (!reported[index] || reported[index].length >= room) continue;
    entries[index] += `,${reported[index]}`;
    room -= reported[index].length + 1;
  }
  return recordOrder.map((index) => entries[index]).join(";");
}

/** Says whether the platform has every result. */
function save() {
  if (hasEnded) return false;
  if (!connect()) {
    trouble = "No learning platform answered, so results are not recorded.";
    return false;
  }
  // SCORM 1.2 lets a platform do without these.
  write(`${SCORM.core}.score.min`, 0);
  write(`${SCORM.core}.score.max`, 100);
  const written = [
    addInteractions(),
    write(`${SCORM.core}.score.raw`, courseScore()),
    !is2004 || write("cmi.score.scaled", courseScore() / 100),
    write(`${SCORM.core}.${SCORM.status}`, finishedCount() === standings.length ? "completed" : "incomplete"),
    write(`${SCORM.core}.${SCORM.location}`, recordOrder.indexOf(current)),
    write(`${SCORM.core}.exit`, "suspend"),
    write("cmi.suspend_data", suspendData()),
  ];
  const isSaved = succeeds(() => call("Commit", "")) && written.every(Boolean);
  trouble = isSaved ? "" : "The learning platform did not save this result. Keep this window open, and try again.";
  return isSaved;
}

function draw() {
  const options = course.lessons.map(({ title, language }, index) =>
    Object.assign(new Option(`${standings[index][2] ? "✓ " : ""}${title}`), { lang: language }),
  );
  picker.replaceChildren(...options);
  picker.selectedIndex = current;
  picker.hidden = nextButton.hidden = options.length === 1;
  nextButton.disabled = current === options.length - 1;
  exitButton.hidden = !api;
  retryButton.hidden = !trouble;
  statusLine.classList.toggle("trouble", Boolean(trouble));
  statusLine.textContent = trouble || `${finishedCount()} of ${options.length} finished. Score: ${courseScore()}%`;
}

function report() {
  save();
  if (!hasEnded) draw();
}

/** Ends the session, and says whether the platform agreed. */
function finish() {
  const seconds = Math.floor((Date.now() - startedAt) / 1000);
  const parts = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60, seconds % 60];
  write(`${SCORM.core}.session_time`, is2004 ? `PT${seconds}S` : parts.map((part) => String(part).padStart(2, "0")).join(":"));
  // Without this, a platform may begin a new attempt at the next launch, with an empty record.
  if (is2004) write("adl.nav.request", "suspendAll");
  hasEnded = succeeds(() => call(SCORM.finish, ""));
  return hasEnded;
}

/**
 * Takes the lesson away, since nothing more can be recorded.
 * @param {string} farewell
 */
function end(farewell) {
  for (const control of [frame, picker, nextButton, retryButton, exitButton]) control.remove();
  statusLine.classList.toggle("trouble", Boolean(trouble));
  statusLine.textContent = farewell;
}

function exit() {
  if (save() && finish()) return end("Your progress is saved. You can close this window.");
  trouble ||= "The learning platform did not end the session, and may not have kept this result. Try again.";
  draw();
}

/** @param {number} index */
function openLesson(index) {
  [current, hasOpened] = [index, true];
  // A lesson opened in a tab of its own could not report to the platform.
  const [{ lesson }, [progress], options] = [course.lessons[index], standings[index], { full: "false" }];
  const place = { progress, answers: reported[index], learner };
  frame.contentWindow?.postMessage({ warren: 1, id: index, command: "load", lesson, ...place, options }, "*");
  report();
}

/** @param {{ lesson: string, progress: string, score: number, complete: boolean, questions: Question[] }} result */
function record({ lesson: id, progress, score, complete, questions }) {
  const index = course.lessons.findIndex((listing) => idOf(listing) === id);
  if (index < 0) return;
  update(index, [progress, score, complete ? 1 : 0]);
  answered[index] = questions;
  report();
}

addEventListener("message", ({ source, data }) => {
  if (source !== frame.contentWindow || data?.warren !== 1) return;
  if (data.event === "ready") openLesson(current);
  if (data.event === "result") record(data.detail);
  if (data.error && !trouble) statusLine.textContent = data.error;
});
addEventListener("pagehide", () => {
  if (hasEnded || !api) return;
  if (trouble) save();
  // The browser may bring this page back from its history.
  if (finish()) end("This session has ended. Open the lesson again from the learning platform.");
});
addEventListener("beforeunload", (event) => {
  if (api && trouble && !hasEnded) event.preventDefault();
});
const retryUnprompted = () => api && trouble && report();
addEventListener("online", retryUnprompted);
setInterval(retryUnprompted, RETRY_MS);
picker.addEventListener("change", () => openLesson(picker.selectedIndex));
nextButton.addEventListener("click", () => openLesson(current + 1));
retryButton.addEventListener("click", report);
exitButton.addEventListener("click", exit);

document.title = course.title;
document.querySelector("title")?.setAttribute("lang", course.lessons[0].language);
// The query tells the app which runtimes lie beside it.
frame.src = `warren.html?runtimes=${course.runtimes.join(",")}#embed`;
if (!connect()) save();
draw();
