import { editorOf, savedFile, startWriting, write } from "./harness/author.js";
import { expect, expectAccessible, sdk, test } from "./harness/index.js";
import { answer, button, codeOf, complete, panelOf, readLesson, typeCode } from "./harness/learner.js";

const withCode = readLesson("index").filter((entry) => entry.languages);

const tab = (scope, name) => scope.getByRole("tab", { name, exact: true });
const heading = (scope, name) => scope.getByRole("heading", { name, exact: true });

/** The calls behind Check and Test my code, with no page to draw in between. */
const call = (page, request) =>
  page.evaluate(async (request) => JSON.parse(await window.warrenLoader.ask(request)), JSON.stringify(request));

async function openBlank(page) {
  await page.goto("./#lesson=ack");
  await expect(panelOf(page)).toBeVisible();
}

for (const language of ["python", "php", "javascript"]) {
  test(`in ${language}, every starter fails as predicted and every solution passes`, async ({ page }) => {
    test.setTimeout(600_000);
    await openBlank(page);
    for (const { id } of withCode) {
      const lesson = readLesson(id);
      for (const { program } of lesson.steps) program.languages = { [language]: program.languages[language] };
      await test.step(id, async () => expect.soft(await call(page, { ProveLesson: lesson }), id).toEqual([]));
    }
  });
}

const ACK = "  channel.ack(message);\n";
const EMAIL = "  await sendEmail(message.content.toString());\n";
const BY_GET = `const connection = await (await import("amqplib")).connect();
const channel = await connection.createChannel();
for (;;) {
  const message = await channel.get("emails");
  if (!message) await new Promise((resolve) => setTimeout(resolve, 1000));
  else {
    console.log("Emailed", String(message.content));
    channel.ack(message);
  }
}`;
const BY_CALLBACKS = `require("amqplib/callback_api").connect((_, connection) => connection.createChannel((_, channel) => {
  channel.prefetch(1);
  channel.consume("emails", (message) => {
    console.log("Emailed", String(message.content));
    channel.ack(message, true);
  });
}));`;

/** A lesson, a step, what the learner makes of its JavaScript, and the verdict. */
const ATTEMPTS = [
  ["code-manual-ack", 0, () => BY_CALLBACKS, /^Passed/],
  ["code-manual-ack", 0, () => BY_GET, /^Passed/],
  ["code-manual-ack", 0, () => "", /^Failed.*done messages is 0, and should be 3/],
  ["code-manual-ack", 0, () => 'for (const n of [1, 2, 3]) console.log(`Emailed order ${n}`);', /^Failed.*done messages is 0/],
  ["code-manual-ack", 0, ({ solution }) => solution.replace(EMAIL, ""), /^Failed.*done messages is 0/],
  ["code-manual-ack", 0, ({ solution }) => solution.replace(ACK, ""), /^Failed.*unacked messages in emails is 3/],
  ["code-manual-ack", 0, ({ solution }) => solution.replace(EMAIL + ACK, ACK + EMAIL), /^Failed.*loses a message/],
  ["code-manual-ack", 0, ({ solution }) => solution.replace("channel.ack", "channel.akc"), /^Failed.*error at line 11/],
  ["code-manual-ack", 0, () => "for (;;);", /^Failed.*too long without waiting/],
  ["code-manual-ack", 0, () => 'require("express");', /^Unknown.*not a pass/],
  ["code-hello", 0, ({ solution }) => solution.replace("Hello, world", "Goodbye"), /^Failed/],
  ["code-forgotten-ack", 0, ({ starter }) => starter.replace("prefetch(1)", "prefetch(9)"), /^Failed.*unacked/],
  ["code-forgotten-ack", 0, ({ starter }) => starter.replace('["order 2"]', "[]"), /^Failed.*email sent/],
  ["code-nack", 1, ({ starter }) => starter.replace("false, true", "false, false"), /^Failed.*parked is 2/],
  ["code-prefetch", 0, ({ solution }) => solution.replace("prefetch(1)", "prefetch(2)"), /^Passed/],
  ["code-prefetch", 0, ({ starter }) => starter.replace("3000", "0"), /^Failed/],
  ["code-confirms", 0, ({ starter }) => starter.replace("`Sent ${order}`", 'order === "order 3" ? `Failed ${order}` : `Sent ${order}`'), /^Failed/],
  ["code-retry", 0, ({ starter }) => starter.replace("randomUUID())", "order)"), /^Passed/],
  ["code-retry", 0, ({ starter }) => starter.replace("randomUUID())", '"same")'), /^Failed/],
  ["code-retry", 0, ({ starter }) => starter.replace("while (", "if ("), /^Failed/],
  ["code-outbox", 0, ({ starter }) => starter.replace("if (commit(db)) await publish(order);", "await publish(order); commit(db);"), /^Failed.*order 2/],
  ["code-outbox", 0, ({ solution }) => solution.replace("await publish(db.outbox.shift());\n    commit(db);", "const row = db.outbox.shift(); commit(db); await publish(row);"), /^Failed.*loses a message/],
  ["code-outbox", 0, ({ solution }) => solution.replace("    commit(db);\n  }\n}", "  }\n}"), /^Failed/],
];

test("code is judged by what it does, however it is written", async ({ page }) => {
  test.setTimeout(300_000);
  await openBlank(page);
  for (const [id, step, attempt, expected] of ATTEMPTS) {
    const lesson = readLesson(id);
    const { name, languages } = lesson.steps[step].program;
    const design = { warren: 1, programs: [{ name, language: "javascript", source: attempt(languages.javascript) }] };
    const { grade, reason } = await call(page, { JudgeFix: { lesson, step, design } });
    expect.soft(`${grade}: ${reason}`, `${id}: ${attempt}`).toMatch(expected);
  }
});

test("each language keeps what was typed, through Reset, Show me and a reload, and nothing runs unasked", async ({ page }) => {
  const requested = [];
  page.on("request", (request) => requested.push(request.url()));
  await page.goto("./#lesson=code-manual-ack");
  const [panel, [step]] = [panelOf(page), readLesson("code-manual-ack").steps];
  await answer(panel, step);
  await typeCode(panel, "# mine in Python");
  await tab(panel, "PHP").click();
  await expect(codeOf(panel)).toContainText("no_ack: true");
  await typeCode(panel, "<?php // mine in PHP");
  await button(panel, "Reset the code").click();
  await expect(codeOf(panel)).toContainText("no_ack: true");
  await button(panel, "Hint").click();
  await button(panel, "Hint").click();
  await expect(panel).toContainText("$message->ack()");
  await button(panel, "Show me").click();
  await expect(codeOf(panel)).toContainText("no_ack: false");
  await expectAccessible(page);

  await page.reload();
  await expect(tab(panel, "PHP")).toHaveAttribute("aria-selected", "true");
  await button(panel, "Bring back my code").click();
  await expect(codeOf(panel)).toHaveText("<?php // mine in PHP");
  await tab(panel, "Python").click();
  await expect(codeOf(panel)).toHaveText("# mine in Python");
  await tab(panel, "JavaScript").click();
  await button(page, "Play").click();
  await expect(page.getByRole("group", { name: "ledger" })).toContainText("3 waiting");
  await page.goto("./#lesson=code-prefetch");
  await expect(codeOf(panel)).toContainText("sleep(3000)");
  expect(requested.filter((url) => url.includes("/runtimes/"))).toEqual([]);
});

test("a learner runs the starter, watches the loss that the checker found, and mends it", async ({ page }) => {
  test.slow();
  await page.goto("./#lesson=code-manual-ack");
  const [panel, [step]] = [panelOf(page), readLesson("code-manual-ack").steps];
  const ledger = page.getByRole("group", { name: "ledger" });
  await tab(panel, "JavaScript").click();
  await answer(panel, step, false);
  await button(panel, "Run").click();
  await expect(page.getByRole("group", { name: "program worker" }).getByRole("log")).toContainText("Emailed order 1", { timeout: 30_000 });
  await button(panel, "Test my code").click();
  await expect(panel).toContainText("The checker found a run that loses a message", { timeout: 30_000 });
  await button(panel, "Watch it").click();
  await expect(ledger).toContainText(/[12] lost/, { timeout: 30_000 });

  await typeCode(panel, 'require("express");');
  await button(panel, "Test my code").click();
  await expect(heading(panel, "Could not tell")).toBeVisible();
  await expect(button(panel, "Finish")).toHaveCount(0);

  await typeCode(panel, step.program.languages.javascript.solution);
  await button(panel, "Test my code").click();
  await expect(heading(panel, "Fixed")).toBeVisible({ timeout: 30_000 });
  await expect(heading(panel, "Not quite")).toBeVisible();
  await expectAccessible(page);
  await tab(panel, "PHP").click();
  await expect(heading(panel, "Fixed")).toHaveCount(0);
  await button(panel, "Finish").click();
  await expect(panel).toContainText("Score: 100%");
});

test("an author writes a step with a program, and Check runs its starter and its solution", async ({ page }) => {
  test.slow();
  const { starter, solution } = readLesson("code-hello").steps[0].program.languages.javascript;
  const editor = await startWriting(page, { title: "Greetings", queues: [{ name: "hello" }] });
  const code = (name) => editor.getByRole("textbox", { name, exact: true });
  const expectCheck = async (findings) => {
    await button(editor, "Check").click();
    await expect(editor.getByRole("status")).toHaveText(findings, { timeout: 30_000 });
  };
  await button(editor, "Add a program to fix").click();
  await tab(editor, "JavaScript").click();
  await button(editor, "Offer it in JavaScript").click();
  await code("Starter").fill(solution);
  await code("Solution").fill(starter);
  await tab(editor, "Python").click();
  await button(editor, "Remove Python").click();
  await tab(editor, "JavaScript").click();
  await write(editor, "Conditions", "ready hello = 1");
  await expectCheck(/JavaScript, starter: it already meets the goal.*JavaScript, solution: it misses the goal/);
  await code("Starter").fill(starter);
  await code("Solution").fill(solution);
  await expectCheck("Every solution and claim holds.");
  await expectAccessible(page);

  const lesson = await savedFile(page);
  expect(await (await sdk()).proveLesson(lesson)).toEqual([expect.stringContaining("it has not been checked")]);
  await button(editor, "Try the solution").click();
  await expect(page.getByRole("log").getByText("Sent")).toBeVisible({ timeout: 30_000 });
  await button(page, "Back to editing").click();
  await button(editorOf(page), "Preview").click();
  await complete(page, lesson);
  await expect(panelOf(page)).toContainText("Score: 100%");
});
