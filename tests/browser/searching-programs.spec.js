import { expect, expectAccessible, openScenario, test } from "./harness/index.js";
import { ledger, narration, press } from "./panels.js";
import { LANGUAGES, workQueue } from "./work-queue.js";

/** The first search fetches and boots a runtime. */
const SLOW = { timeout: 60_000 };
test.describe.configure({ timeout: 180_000 });

const answer = (dialog, name) => dialog.getByRole("region", { name });

async function ask(page, scenario) {
  await openScenario(page, scenario);
  await press(page, "Can it lose a message?");
  return page.getByRole("dialog", { name: "Can it lose a message?" });
}

async function search(page, scenario) {
  const dialog = await ask(page, scenario);
  await press(dialog, "Run and search");
  return dialog;
}

function watchRuntimes(page) {
  const fetched = [];
  page.on("request", (request) => /python|php|javascript/.test(new URL(request.url()).pathname) && fetched.push(request.url()));
  return fetched;
}

for (const language of LANGUAGES) {
  test(`${language}: an auto-ack worker loses the job that it dies on`, async ({ page }) => {
    const dialog = await search(page, workQueue(language, { autoAck: true, confirms: true }));
    // JavaScript's setTimeout spans lines 7 to 10, and its runtime names the last.
    const line = language === "javascript" ? 10 : 7;
    const story = new RegExp(`worker crashed at line ${line}\\..*lost.*Turn automatic acks off`);
    await expect(answer(dialog, "Loss")).toContainText(story, SLOW);
  });

  test(`${language}: an ack after the work duplicates, and a publish with no confirm is lost`, async ({ page }) => {
    const dialog = await search(page, workQueue(language));
    await expect(answer(dialog, "Duplicate")).toContainText(/worker crashed at line 9\..*a second time/, SLOW);
    await expect(answer(dialog, "Loss")).toContainText(/sender crashed at line [78]\..*on the wire.*confirms/, SLOW);
  });
}

test("a link's code waits for a press, and a found run plays and opens with no runtime", async ({ page, context }) => {
  const fetched = watchRuntimes(page);
  const dialog = await ask(page, workQueue("javascript", { autoAck: true }));
  await expect(dialog.getByRole("status")).toContainText("runs the programs");
  await expectAccessible(page);
  expect(fetched).toEqual([]);

  await press(dialog, "Run and search");
  await expect(answer(dialog, "Loss")).toContainText("worker crashed", SLOW);
  expect(fetched).not.toEqual([]);
  await press(answer(dialog, "Loss"), "Share this run");
  const link = await dialog.getByLabel("Link to this run").inputValue();
  await press(answer(dialog, "Loss"), "Watch it happen");
  await expect(narration(page)).toContainText("It is lost", SLOW);

  const other = await context.newPage();
  const fetchedThere = watchRuntimes(other);
  await other.goto(link);
  await expect(ledger(other)).toContainText("1 lost");
  expect(fetchedThere).toEqual([]);
});

test("a program that does not work gets no answer but could not tell", async ({ page }) => {
  const scenario = workQueue("javascript");
  scenario.programs[1].source = "\nmissing();";
  const dialog = await search(page, scenario);
  await expect(answer(dialog, "Loss")).toContainText(/Could not tell.*The program worker failed at line 2/, SLOW);
  await expect(dialog).not.toContainText("None found");
});
