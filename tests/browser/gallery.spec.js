import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

import { button, expectLedger, press, sidePanel } from "./board.js";
import { dist, expect, expectAccessible, test } from "./harness/index.js";
import { card, editSource, fileMenu } from "./harness/steps.js";

const examples = JSON.parse(readFileSync(join(dist, "examples/index.json")));
const caption = (where) => where.getByRole("region", { name: "Caption" });

async function openGallery(page) {
  await fileMenu(page, "Examples…");
  const dialog = page.getByRole("dialog", { name: "Examples" });
  await expect(dialog.locator("img")).toHaveCount(examples.length);
  return dialog;
}

test("a board is chosen by its picture, and Back returns to the user's own", async ({ page }) => {
  await page.goto("./");
  await editSource(page, (scenario) => Object.assign(scenario, { title: "Mine" }));
  const dialog = await openGallery(page);
  const drawn = () => dialog.locator("img").evaluateAll((images) => images.every((image) => image.naturalWidth > 0));
  await expect.poll(drawn).toBe(true);
  await expectAccessible(page);
  await button(dialog, "Request and reply (RPC)").click();
  await expect(caption(page)).toContainText("reply_to");
  await expect(page).toHaveURL(/#example=rpc$/);
  await expectAccessible(page);
  await page.goBack();
  await expect(page.getByRole("banner")).toContainText("Mine");
  await expect(caption(page)).toHaveCount(0);
});

test("a subscriber's queue comes back under a new name, and a setting gives it a fixed one", async ({ page }) => {
  await page.goto("./#example=publish-subscribe");
  const name = card(page, "queue file-queue").getByText(/^amq\.gen-/);
  const first = await name.textContent();
  await press(page, "consumer file", "Crash");
  await expect(card(page, "queue file-queue")).toContainText("only while its client is connected");
  await press(page, "consumer file", "Restart");
  await expect(name).not.toHaveText(first);
  await press(page, "publisher emitter", "Publish");
  await expectLedger(page, "1 published \\+1 copy", "2 done");
  await card(page, "queue file-queue").getByText("file-queue").click();
  await sidePanel(page).getByText("Lifetime and access").click();
  await sidePanel(page).getByRole("checkbox", { name: "Named by the server" }).click();
  await page.getByRole("button", { name: /recreate|declare/i }).click();
  await expect(card(page, "queue file-queue")).toContainText("classic queue");
  await expect(name).toHaveCount(0);
});

test("an edited example is the user's own, through a reload and after the example is opened afresh", async ({ page }) => {
  await page.goto("./#example=hello-world");
  await editSource(page, (scenario) => Object.assign(scenario, { title: "My hello" }));
  await page.reload();
  await expect(page.getByRole("banner")).toContainText("My hello");
  await button(await openGallery(page), "Hello World").click();
  await expect(page.getByRole("banner")).toContainText("Hello World");
  await fileMenu(page, "Your playgrounds");
  await expect(page.getByRole("dialog")).toContainText("My hello");
});

test("the pictures follow the system's theme while the gallery is open", async ({ page }) => {
  await page.goto("./");
  const picture = (await openGallery(page)).locator("img").first();
  const light = await picture.getAttribute("src");
  await page.emulateMedia({ colorScheme: "dark" });
  await expect(picture).not.toHaveAttribute("src", light);
});

test("an unknown example is named", async ({ page }) => {
  await page.goto("./#example=celry");
  await expect(page.getByRole("alert")).toHaveText('There is no example called "celry". Did you mean "celery"?');
});

test("an example opens in a frame and in the element", async ({ page, host, site }) => {
  await page.goto(host.put("index.html", `<!doctype html><script src="${site.url}embed.js"></script>
    <warren-playground example="celery"></warren-playground>
    <iframe id="plain" src="${site.url}#example=topics" width="800" height="500"></iframe>`));
  await expect(caption(page.locator("warren-playground").frameLocator("iframe"))).toContainText("task_acks_late");
  await expect(caption(page.frameLocator("#plain"))).toContainText("kern.critical");
  const load = (example) => page.locator("warren-playground").evaluate((it, example) => it.load({ example }), example);
  await expect(load("nothing-like-it")).rejects.toThrow("There is no example called");
});

test("the one-file build has the whole gallery", async ({ page }) => {
  await page.goto(`${pathToFileURL(join(dist, "warren.html"))}#example=outbox`);
  await expect(caption(page)).toContainText("outbox");
  await button(await openGallery(page), "Routing").click();
  await expect(card(page, "exchange direct_logs")).toBeVisible();
});
