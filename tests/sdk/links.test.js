import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import test from "node:test";

import { decodeLink, encodeLink } from "../../dist/sdk/warren.js";

const fixture = (name) => readFileSync(`tests/scenario/fixtures/${name}`, "utf8");
const welcome = JSON.parse(fixture("welcome.json"));

test("a link gives back exactly what it was given", async () => {
  const awkward = { warren: 1, seed: 1, queues: [], publishers: [{ name: "<b>\u0000🐇", body: { z: 0.1, a: [1e21, null] }, count: null }] };
  for (const scenario of [{ warren: 1 }, welcome, JSON.parse(fixture("every-field.json")), awkward]) {
    const link = await encodeLink(scenario);
    assert.match(link, /^#[\w.-]+[a-z\d]$/);
    assert.deepEqual(await decodeLink(`https://example.org/${link}#?secret=1`), scenario);
  }
});

test("a link to a run gives the board as the run's edits left it", async () => {
  const edited = { warren: 1, queues: [{ name: "added" }] };
  const link = await encodeLink({ warren: 1 }, { moves: [{ at_ms: 0, do: { edit: edited } }] });
  assert.deepEqual((await decodeLink(link)).queues.map(({ name }) => name), ["added"]);
});

test("a frozen link opens", async () => {
  assert.deepEqual(await decodeLink(fixture("welcome.link")), welcome);
});

test("bad input throws an error that names the field or the cause", async () => {
  await assert.rejects(encodeLink({ warren: 1, consumers: [{ name: "c", ack: "after_work" }] }), {
    message: 'consumers[0].ack: unknown value "after_work"; did you mean "after-work"?',
  });
  await assert.rejects(encodeLink({ warren: 2 }), /newer version/);
  await assert.rejects(encodeLink(undefined), /warren: this field is required/);
  await assert.rejects(decodeLink((await encodeLink(welcome)).slice(0, -20)), /cut short/);
  await assert.rejects(decodeLink("#lesson=acks"), /not a Warren link/);
  await assert.rejects(decodeLink(5), /text|link/);
});
