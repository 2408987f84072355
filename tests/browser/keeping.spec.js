import { expect, expectAccessible, openScenario, sdk, test } from "./harness/index.js";
import { card, downloaded, editSource, fileMenu, pipeline, press } from "./harness/steps.js";

const saved = (page) => expect(page.getByText("saved", { exact: true })).toBeVisible();
const rows = (page) => page.getByRole("dialog").getByRole("listitem");
const row = (page, name) => page.getByRole("dialog").getByRole("listitem", { name, exact: true });
const addQueue = (page, name) => editSource(page, (scenario) => scenario.queues.push({ name }));

async function pick(page, name, buffer) {
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), fileMenu(page, "Open a file")]);
  await chooser.setFiles({ name, mimeType: "application/json", buffer: Buffer.from(buffer) });
}

test("an edit survives an immediate reload, and a new tab", async ({ page, context }) => {
  await page.goto("./");
  await addQueue(page, "mine");
  await page.reload();
  await expect(card(page, "queue mine")).toBeVisible();
  const other = await context.newPage();
  await other.goto("./");
  await expect(card(other, "queue mine")).toBeVisible();
});

test("a playground saved in the first format still opens", async ({ page }) => {
  await page.addInitScript(() => {
    localStorage["warren.playground.1.01798761600000.42"] = '{"warren":1,"title":"Old","queues":[{"name":"kept"}]}';
  });
  await page.goto("./");
  await expect(card(page, "queue kept")).toBeVisible();
});

test("opening and editing a link overwrites nothing, and a reload keeps the edits", async ({ page }) => {
  await page.goto("./");
  await addQueue(page, "mine");
  await openScenario(page, pipeline("theirs"));
  await expect(card(page, "queue theirs")).toBeVisible();
  await addQueue(page, "extra");
  await page.reload();
  await expect(card(page, "queue extra")).toBeVisible();
  await press(page, "Open the original");
  await expect(card(page, "queue extra")).toHaveCount(0);

  await fileMenu(page, "Your playgrounds");
  await expect(rows(page)).toHaveCount(2);
  await press(row(page, "Welcome emails"), "Open");
  await expect(card(page, "queue mine")).toBeVisible();
  await page.reload();
  await expect(card(page, "queue mine")).toBeVisible();
});

test("two tabs that edit one playground keep a copy each", async ({ page, context }) => {
  await page.goto("./");
  await addQueue(page, "shared");
  await saved(page);
  const other = await context.newPage();
  await other.goto("./");
  await expect(card(other, "queue shared")).toBeVisible();

  await addQueue(page, "first");
  await saved(page);
  await addQueue(other, "second");
  await expect(other.getByText("separate copy")).toBeVisible();
  for (const [tab, own, foreign] of [[page, "first", "second"], [other, "second", "first"]]) {
    await tab.reload();
    await expect(card(tab, `queue ${own}`)).toBeVisible();
    await expect(card(tab, `queue ${foreign}`)).toHaveCount(0);
  }
});

test("playgrounds can be duplicated, renamed, deleted and put back", async ({ page }) => {
  await page.goto("./");
  await addQueue(page, "mine");
  await fileMenu(page, "Your playgrounds");
  await row(page, "Welcome emails").getByRole("button", { name: "Duplicate" }).dblclick();
  await expect(rows(page)).toHaveCount(2);
  for (const [from, to] of [["Welcome emails (copy)", "Second"], ["Welcome emails", "First"]]) {
    await press(row(page, from), "Rename");
    await expect(page.getByLabel("New name")).toBeFocused();
    await page.keyboard.type(`${to}\n`);
    await expect(row(page, to).getByRole("button", { name: "Open" })).toBeFocused();
  }
  await press(row(page, "Second"), "Delete");
  await expect(rows(page)).toHaveCount(1);
  await expectAccessible(page);
  await press(page.getByRole("dialog"), "Undo");
  await page.reload();
  await fileMenu(page, "Your playgrounds");
  await expect(rows(page)).toHaveText([/^First/, /^Second/]);
});

const OBSTACLES = {
  "blocks storage": () => {
    for (const name of ["localStorage", "sessionStorage"]) {
      Object.defineProperty(window, name, {
        get() {
          throw new DOMException("denied", "SecurityError");
        },
      });
    }
  },
  "storage is full": () => {
    for (let size = 2 ** 22; size >= 1; size /= 2) {
      try {
        localStorage[`filler-${size}`] = "x".repeat(size);
      } catch {
        // Smaller pieces fill what is left.
      }
    }
  },
};
for (const [saying, obstruct] of Object.entries(OBSTACLES)) {
  test(`the page says "${saying}" and goes on`, async ({ page }) => {
    await page.addInitScript(obstruct);
    await page.goto("./");
    await addQueue(page, "mine");
    await expect(page.getByText(saying)).toBeVisible();
    await expect(page.getByText("not saved", { exact: true })).toBeVisible();
    await addQueue(page, "more");
    const { bytes } = await downloaded(page, () => press(page, "Save as a file"));
    expect(JSON.parse(bytes).queues.map((queue) => queue.name)).toEqual(["emails", "mine", "more"]);
  });
}

test("a saved file opens again, also as Windows saves it", async ({ page }) => {
  await openScenario(page, pipeline("käse"));
  const text = (await downloaded(page, () => fileMenu(page, "Save as a file"))).bytes.toString();
  const windows = `\ufeff${text.replaceAll("\n", "\r\n")}`;
  for (const bytes of [text, windows, Buffer.from(windows, "utf16le")]) {
    await fileMenu(page, "New blank board");
    await expect(card(page, "queue käse")).toHaveCount(0);
    await pick(page, "board.json", bytes);
    await expect(card(page, "queue käse")).toBeVisible();
  }
  await fileMenu(page, "Your playgrounds");
  await expect(rows(page)).toHaveCount(1);
});

test("a bad file is named with the place of its fault, and the board stays", async ({ page }) => {
  await page.goto("./");
  await pick(page, "bad.json", '{"warren": 1,\n "queues": [{"nmae": "q"}]}');
  await expect(page.getByRole("alert")).toContainText(/bad\.json.*did you mean "name".*line 2/);
  await expect(card(page, "queue emails")).toBeVisible();
});

test("scenarios, links and definitions can be dropped or pasted", async ({ page }) => {
  const send = (kind, text) =>
    page.evaluate(([kind, text]) => {
      const data = new DataTransfer();
      if (kind === "drop") data.items.add(new File([text], "dropped.json"));
      else data.setData("text/plain", text);
      const options = { bubbles: true, cancelable: true, dataTransfer: data, clipboardData: data };
      document.body.dispatchEvent(kind === "drop" ? new DragEvent(kind, options) : new ClipboardEvent(kind, options));
    }, [kind, text]);
  await page.goto("./");
  await expect(card(page, "queue emails")).toBeVisible();
  await send("drop", JSON.stringify(pipeline("dropped")));
  await expect(card(page, "queue dropped")).toBeVisible();
  await send("paste", JSON.stringify(pipeline("pasted")));
  await expect(card(page, "queue pasted")).toBeVisible();
  await send("paste", `see https://example.org/${await (await sdk()).encodeLink(pipeline("linked"))} please`);
  await expect(card(page, "queue linked")).toBeVisible();
  await send("drop", JSON.stringify({ rabbit_version: "4.2.5", queues: [{ name: "real", vhost: "/" }] }));
  await expect(page.getByRole("dialog", { name: /import/i }).or(card(page, "queue real")).first()).toBeVisible();
});

test("the source view names line, column and field, suggests a spelling and loses no draft", async ({ page }) => {
  await page.goto("./");
  await fileMenu(page, "Edit source");
  const editor = page.getByRole("textbox", { name: "Scenario JSON" });
  const draft = '{\n "warren": 1,\n "consumers": [{"name": "w", "prefech": 1}]\n}';
  await editor.fill(draft);
  await expect(page.getByRole("alert")).toContainText(/consumers\[0\].*did you mean "prefetch".*line 3, column 30/);
  await press(page, "Go to the error");
  expect(await editor.evaluate((box) => box.value.slice(box.selectionStart, box.selectionStart + 9))).toBe('"prefech"');
  await expectAccessible(page);

  await page.keyboard.press("Escape");
  await fileMenu(page, "Edit source");
  await expect(editor).toHaveValue(draft);
  await editor.fill(draft.replace("prefech", "prefetch"));
  await press(page, "Apply");
  await expect(card(page, "consumer w")).toBeAttached();
});

test("the chosen theme is kept", async ({ page }) => {
  await page.goto("./");
  await fileMenu(page, "Dark theme");
  await page.reload();
  await expect(page.locator("html")).toHaveCSS("color-scheme", "dark");
});
