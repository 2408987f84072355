import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

import { expect, expectAccessible, test } from "./harness/index.js";
import { answer, button, complete, goOn, panelOf, readLesson, typeCode } from "./harness/learner.js";

const PLATFORMS = {
  12: { name: "API", calls: ["LMSInitialize", "LMSGetValue", "LMSSetValue", "LMSCommit", "LMSFinish"] },
  2004: { name: "API_1484_11", calls: ["Initialize", "GetValue", "SetValue", "Commit", "Terminate"] },
};

/** Saves the zip that `press` exports, unpacks it on the other site, and gives its launch page. */
async function upload(page, host, press) {
  const download = page.waitForEvent("download", { timeout: 90_000 });
  await press();
  const folder = join(host.folder, "package");
  execFileSync("python3", ["-m", "zipfile", "--extract", await (await download).path(), folder]);
  const manifest = readFileSync(join(folder, "imsmanifest.xml"), "utf8");
  const launch = await page.evaluate(
    (xml) => new DOMParser().parseFromString(xml, "text/xml").querySelector("resource").getAttribute("href"),
    manifest,
  );
  return `package/${launch}`;
}

/** An LMS that starts from `cmi`, and notes every call and the error code after it. */
async function launch(page, host, href, cmi = {}, edition = 12) {
  host.put("scorm.js", readFileSync(new URL(`../../node_modules/scorm-again/dist/scorm${edition}.min.js`, import.meta.url)));
  const html = `<!doctype html><html lang="en"><title>LMS</title><script src="scorm.js"></script>
    <script>
      const API = window.${PLATFORMS[edition].name} = new Scorm${edition}API({ logLevel: 5 });
      API.loadFromJSON(${JSON.stringify({ cmi })}, "");
      window.calls = [];
      for (const name of ${JSON.stringify(PLATFORMS[edition].calls)}) {
        const call = API[name].bind(API);
        API[name] = (...args) => {
          const result = call(...args);
          calls.push({ name, args, error: String(API.lastErrorCode) });
          return result;
        };
      }
    </script>
    <iframe title="Content" src="${href}" width="900" height="640"></iframe>`;
  await page.goto(host.put("lms.html", html));
  const sco = page.frameLocator("iframe");
  return { sco, app: sco.frameLocator("iframe") };
}

const stored = (page) =>
  page.evaluate(() => {
    const { core, suspend_data } = JSON.parse(JSON.stringify(window.API.cmi));
    const { lesson_status, lesson_location, score } = core;
    return { core: { lesson_status, lesson_location, score: { raw: score.raw } }, suspend_data };
  });

async function exit(page, sco) {
  await button(sco, "Save and exit").click();
  const calls = await page.evaluate(() => window.calls);
  expect(calls.filter(({ error }) => error !== "0")).toEqual([]);
  expect([calls[0].name, calls.at(-1).name]).toEqual(["LMSInitialize", "LMSFinish"]);
  return calls;
}

test("an exported lesson reports its score and completion, and resumes from the LMS", async ({ page, host }) => {
  await page.goto("./#lesson=publisher-confirms");
  await button(page, "Lesson menu").click();
  const href = await upload(page, host, () => page.getByRole("menuitem", { name: "Export for SCORM" }).click());
  const lesson = readLesson("publisher-confirms");

  let { sco, app } = await launch(page, host, href);
  await complete(app, lesson, 0, 1);
  await answer(panelOf(app), lesson.steps[1], false);
  await goOn(app);
  await expect.poll(() => stored(page)).toMatchObject({ core: { lesson_status: "incomplete", score: { raw: "33" } } });
  const calls = await exit(page, sco);
  expect(calls.filter(({ name }) => name === "LMSCommit")).toHaveLength(4);

  const suspended = await stored(page);
  await page.evaluate(() => localStorage.clear());
  ({ sco, app } = await launch(page, host, href, suspended));
  await complete(app, lesson, 2);
  await expect.poll(() => stored(page)).toMatchObject({ core: { lesson_status: "completed", score: { raw: "66" } } });
  await exit(page, sco);
});

/** A question in German, in a lesson whose id is no SCORM identifier. */
const GERMAN = {
  ...{ warren_lesson: 1, id: "kurs.eins", title: "Warteschlangen", language: "de-CH", scenario: { warren: 1 } },
  steps: [
    { question: { text: "Wer hält die `Nachricht`?", answers: [{ text: "Niemand" }, { text: "Der Broker", right: true }] } },
    { question: { text: "Warum? ".repeat(60), answers: [{ text: "Darum", right: true }, { text: "Nie" }] } },
  ],
};

async function uploadGerman(page, host, name = "Export for SCORM") {
  await page.goto("./");
  await page.locator("input[type=file]").setInputFiles({ name: "a.json", mimeType: "application/json", buffer: Buffer.from(JSON.stringify(GERMAN)) });
  await button(page, "Lesson menu").click();
  return upload(page, host, () => page.getByRole("menuitem", { name }).click());
}

const interactions = (page) =>
  page.evaluate(() =>
    window.API.cmi.interactions.childArray.map((it) => JSON.parse(JSON.stringify(it))).map((it) => [it.id, it.student_response, it.correct_responses[0].pattern, it.result]),
  );

test("each attempt at a question is one interaction, across a relaunch in another browser", async ({ page, host }) => {
  const href = await uploadGerman(page, host);
  let { sco, app } = await launch(page, host, href);
  await expect(app.getByText("Niemand").locator("xpath=ancestor-or-self::*[@lang][1]")).toHaveAttribute("lang", "de-CH");
  await answer(panelOf(app), GERMAN.steps[0], false);
  const first = ["kurs-eins_step1_attempt1_Wer_halt_die_Nachricht", "a", "b", "wrong"];
  await expect.poll(() => interactions(page)).toEqual([first]);
  await exit(page, sco);

  const record = { ...(await stored(page)), interactions: await page.evaluate(() => JSON.parse(JSON.stringify(window.API.cmi.interactions))) };
  await page.evaluate(() => localStorage.clear());
  ({ sco, app } = await launch(page, host, href, record));
  await answer(panelOf(app), GERMAN.steps[1]);
  await button(app, "Lesson menu").click();
  await app.getByRole("menuitem", { name: "Previous step" }).click();
  await answer(panelOf(app), GERMAN.steps[0]);
  await expect.poll(() => interactions(page)).toEqual([
    first,
    [`kurs-eins_step2_attempt1${"_Warum".repeat(60)}`.slice(0, 255), "a", "a", "correct"],
    ["kurs-eins_step1_attempt2_Wer_halt_die_Nachricht", "b", "b", "correct"],
  ]);
  await exit(page, sco);
});

test("a SCORM 2004 package reports questions and answers in words, mends a refused write, and resumes", async ({ page, host }) => {
  const href = await uploadGerman(page, host, "Export as SCORM 2004");
  const record = () => page.evaluate(() => JSON.parse(JSON.stringify(window.API_1484_11.cmi)));
  const { sco, app } = await launch(page, host, href, {}, 2004);
  await page.evaluate(() => {
    const [api, set] = [window.API_1484_11, window.API_1484_11.SetValue];
    api.SetValue = (name, value) => (name.endsWith(".result") ? ((api.SetValue = set), "false") : set(name, value));
  });
  await answer(panelOf(app), GERMAN.steps[0], false);
  await button(sco, "Try again").click();
  await button(sco, "Save and exit").click();
  await expect(sco.getByRole("status")).toContainText("Your progress is saved");
  // 403 says that a first launch has nothing to resume.
  expect((await page.evaluate(() => window.calls)).filter(({ error }) => !["0", "403"].includes(error))).toEqual([]);
  const { interactions, suspend_data, location, completion_status, session_time } = await record();
  expect([completion_status, session_time]).toEqual(["incomplete", expect.stringMatching(/^PT/)]);
  expect(Object.values(interactions)).toMatchObject([{
    ...{ description: "{lang=de-CH}Wer hält die Nachricht?", learner_response: "a_Niemand", result: "incorrect" },
    correct_responses: { 0: { pattern: "b_Der_Broker" } },
  }]);

  await page.evaluate(() => localStorage.clear());
  const relaunched = await launch(page, host, href, { suspend_data, location }, 2004);
  await answer(panelOf(relaunched.app), GERMAN.steps[1]);
  await expect.poll(record).toMatchObject({ completion_status: "completed", score: { raw: "50", scaled: "0.5" } });
  expect(Object.values((await record()).interactions)).toMatchObject([{ learner_response: "a_Darum", result: "correct" }]);
});

test("an interaction that was cut short is completed, and a platform with none still gets the score", async ({ page, host }) => {
  const href = await uploadGerman(page, host);
  const { sco, app } = await launch(page, host, href);
  const refuse = (part, code) =>
    page.evaluate(([part, code]) => {
      const set = (window.workingSet ??= window.API.LMSSetValue);
      window.API.LMSSetValue = (name, value) => (name.includes(part) ? ((window.API.lastErrorCode = code), "false") : set(name, value));
    }, [part, code]);
  await refuse("student_response", "101");
  await answer(panelOf(app), GERMAN.steps[0]);
  await expect(sco.getByRole("status").first()).toContainText("did not save");
  await refuse("nothing", "0");
  await button(sco, "Try again").click();
  expect(await interactions(page)).toEqual([[expect.stringContaining("step1_attempt1"), "b", "b", "correct"]]);

  await refuse("interactions", "401");
  await goOn(app);
  await answer(panelOf(app), GERMAN.steps[1]);
  await expect(sco.getByRole("status").first()).toHaveText("1 of 1 finished. Score: 100%");
});

test("a relaunch goes on within the step for the same learner, and for no other", async ({ page, host }) => {
  await page.goto("./#lesson=ack");
  await button(page, "Lesson menu").click();
  const href = await upload(page, host, () => page.getByRole("menuitem", { name: "Export for SCORM" }).click());
  const [step] = readLesson("ack").steps;
  const launchAs = (student_id) => launch(page, host, href, { core: { student_id } });
  const canPublish = ({ app }) => expect(button(app, "Publish"));

  const first = await launchAs("1001");
  await answer(panelOf(first.app), step);
  await canPublish(first).toBeEnabled();
  await exit(page, first.sco);
  await canPublish(await launchAs("1002")).toBeDisabled();
  await canPublish(await launchAs("1001")).toBeEnabled();
});

test("the exported course keeps a standing for each lesson within suspend_data's limit", async ({ page, host }) => {
  await page.goto("./");
  await button(page, "Lessons").click();
  const href = await upload(page, host, () => button(page, "Export the course for SCORM").click());

  // Another attempt left every lesson finished but `ack`, the sixth in the record, where it had done one step.
  const standings = readLesson("index").map((_, index) => (index === 5 ? "1,33,0" : "11,100,1"));
  const cmi = { core: { lesson_location: "5", lesson_status: "incomplete" }, suspend_data: standings.join(";") };
  const { sco, app } = await launch(page, host, href, cmi);
  await expect(sco.getByRole("status").first()).toHaveText(`${standings.length - 1} of ${standings.length} finished. Score: 98%`);
  await complete(app, readLesson("ack"), 1);
  await expect.poll(() => stored(page)).toMatchObject({ core: { lesson_status: "completed", score: { raw: "100" } } });
  await expectAccessible(page);
  await button(sco, "Next lesson").click();
  await expect(panelOf(app)).toContainText("A crash brings the message back");
  await exit(page, sco);

  const { core, suspend_data } = await stored(page);
  expect(core.lesson_location).toBe("6");
  expect(suspend_data.split(";")).toEqual(standings.with(5, "111,100,1,.a"));
  expect(suspend_data.length).toBeLessThanOrEqual(4096);
});

test("a platform that refuses or throws is never said to have saved, and is asked again", async ({ page, host }) => {
  test.slow();
  await page.goto("./#lesson=prefetch");
  await button(page, "Lesson menu").click();
  const href = await upload(page, host, () => page.getByRole("menuitem", { name: "Export for SCORM" }).click());
  const lesson = readLesson("prefetch");
  const sabotage = (name, throws) =>
    page.evaluate(([name, throws]) => {
      const working = window.API[name];
      window.repair = () => (window.API[name] = working);
      window.API[name] = () => (throws ? window.API.offline() : "false");
    }, [name, throws]);

  for (const name of ["LMSSetValue", "LMSCommit", "LMSFinish"]) {
    for (const throws of [false, true]) {
      const { sco, app } = await launch(page, host, href, { suspend_data: "1,50,0" });
      const status = sco.getByRole("status").first();
      await expect(panelOf(app)).toContainText("Step 2 of 2");
      await sabotage(name, throws);
      await complete(app, lesson, 1);
      if (name !== "LMSFinish") await expect(status).toContainText("did not save");
      await button(sco, "Save and exit").click();
      await expect(status).toContainText("The learning platform did not");
      await expect(panelOf(app)).toContainText("Score: 100%");

      await page.evaluate(() => void window.repair());
      await button(sco, "Save and exit").click();
      await expect(status).toContainText("Your progress is saved");
      expect(await stored(page)).toMatchObject({ core: { lesson_status: "completed", score: { raw: "100" } } });
    }
  }
});

test("a relaunch at a lesson's end stays there, and nothing leads out of the platform", async ({ page, host }) => {
  await page.goto("./#lesson=ack");
  await button(page, "Lesson menu").click();
  const href = await upload(page, host, () => page.getByRole("menuitem", { name: "Export for SCORM" }).click());
  const { app } = await launch(page, host, href, { suspend_data: "101,66,1" });
  await expect(panelOf(app)).toContainText("Score: 66%");
  await expect(app.getByLabel("Open in full")).toHaveCount(0);
});

test("a package runs its lesson's program, with no runtime but that one", async ({ page, host, site }) => {
  test.slow();
  const lesson = readLesson("code-manual-ack");
  const { program } = lesson.steps[0];
  program.languages = { python: program.languages.python };
  await page.goto("./");
  await page.locator("input[type=file]").setInputFiles({ name: "a.json", mimeType: "application/json", buffer: Buffer.from(JSON.stringify(lesson)) });
  await button(page, "Lesson menu").click();
  const href = await upload(page, host, () => page.getByRole("menuitem", { name: "Export for SCORM" }).click());
  expect(readdirSync(join(host.folder, "package/files/runtimes"))).toEqual(["python"]);

  const requested = [];
  page.on("request", (request) => requested.push(request.url()));
  const cmi = { core: { student_id: "learner-1" } };
  let { sco, app } = await launch(page, host, href, cmi);
  await answer(panelOf(app), lesson.steps[0]);
  await typeCode(panelOf(app), program.languages.python.solution);
  await exit(page, sco);

  ({ sco, app } = await launch(page, host, href, cmi));
  await button(panelOf(app), "Test my code").click();
  await expect.poll(() => stored(page), { timeout: 90_000 }).toMatchObject({ core: { lesson_status: "completed", score: { raw: "100" } } });
  await expect(app.getByRole("group", { name: "program worker" })).toContainText("Emailed order 1", { timeout: 30_000 });
  await exit(page, sco);
  expect(requested.filter((url) => url.startsWith(site.url))).toEqual([]);
});
