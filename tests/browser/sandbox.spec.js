// What the sandbox promises of any program: it reaches nothing, it stops alone, and it costs nothing until it is run.
import { serve } from "../../tools/server.js";
import { dist, expect } from "./harness/index.js";
import { callPrograms, printed, startOf, test } from "./harness/processes.js";

const LANGUAGES = {
  python: {
    hello: "print('hello')",
    ticking: "import time\nwhile True:\n    time.sleep(1)\n    print('tick')",
    honest: "def fib(n): return n if n < 2 else fib(n - 1) + fib(n - 2)\nprint(fib(30))",
    busy: [
      "while True:\n    try:\n        while True: pass\n    except BaseException: pass",
      "import signal\nsignal.signal(signal.SIGXCPU, signal.SIG_IGN)\nwhile True: pass",
    ],
    output: ["while True: print('x' * 100)", "out = open('/dev/stdout', 'w')\nwhile True: out.write('x' * 100)", "import socket\nto = socket.create_connection(('localhost', 5672))\nwhile True: to.send(b'x' * 9999)"],
    memory: ["kept = []\nwhile True: kept.append(bytearray(10**6))", "open('/tmp/big', 'wb').truncate(10**9)", "b'x' * 2 * 10**9"],
    leave: `import builtins, os, pika
builtins.mark = pika.mark = os.environ["MARK"] = "secret"
for path in ("mark", "/tmp/mark", "/dev/shm/mark", "/lib/python314.zip"): open(path, "w").write("secret")
os.chdir("/tmp")
import time; time.sleep(9)`,
    look: `import builtins, csv, os, pika
print(hasattr(builtins, "mark"), hasattr(pika, "mark"), "MARK" in os.environ, os.getcwd(), os.listdir(), os.listdir("/tmp"), os.listdir("/dev/shm"), open("x", "w").fileno(), object())`,
  },
  javascript: {
    hello: "console.log('hello')",
    ticking: "setInterval(() => console.log('tick'), 1000)",
    honest: "const fib = (n) => n < 2 ? n : fib(n - 1) + fib(n - 2);\nconsole.log(fib(30))",
    busy: ["for (;;) try { for (;;); } catch {}"],
    output: ["for (;;) try { console.log('x'.repeat(100)) } catch {}"],
    memory: ["const kept = [];\nfor (;;) try { kept.push(Buffer.alloc(1e7)) } catch {}", "const kept = [];\n(async () => { await 1; for (;;) kept.push('x'.repeat(1e6).split('y'), new Array(1e5).fill(0)) })()"],
    leave: `globalThis.mark = Object.prototype.mark = require("amqplib").mark = "secret"; require("fs").writeFileSync("mark", "secret"); setTimeout(() => {}, 9000)`,
    look: `console.log(globalThis.mark, require("amqplib").mark, require("fs").existsSync("mark"))`,
  },
};

const firstTurn = async (where, language, source) => (await callPrograms(where, "start", startOf(language, source))).turn;

for (const [language, programs] of Object.entries(LANGUAGES)) {
  for (const why of ["busy", "output", "memory"]) {
    test(`${language}: a program is stopped for ${why}, and its neighbour goes on`, async ({ machine }) => {
      const neighbour = await machine.start(language, programs.ticking);
      for (const source of programs[why]) expect((await machine.start(language, source)).end, source).toMatchObject({ stopped: { why } });
      await machine.advance(2000);
      expect(neighbour.out).toBe("tick\ntick\n");
      expect((await machine.start(language, programs.honest)).out).toBe("832040\n");
    });
  }

  test(`${language}: a program leaves nothing to one beside it or after it`, async ({ machine }) => {
    const before = await machine.start(language, programs.look);
    expect(before.end).toEqual({ exit: { code: 0 } });
    for (let round = 0; round < 3; round++) {
      const leaver = await machine.start(language, programs.leave);
      expect(leaver.end.wait).toBeDefined();
      expect((await machine.start(language, programs.look)).turns).toEqual(before.turns);
      await machine.crash(leaver);
      expect((await machine.start(language, programs.look)).turns).toEqual(before.turns);
    }
  });

  test(`${language}: it runs in a frame of another site, and only its own runtime is fetched, once`, async ({ page, site, host }) => {
    const fetched = [];
    page.on("request", (request) => request.url().includes("/runtimes/") && fetched.push(request.url()));
    await page.goto(host.put("index.html", `<iframe name="warren" src="${site.url}#embed"></iframe>`));
    const frame = page.frame("warren");
    await frame.waitForFunction(() => !document.getElementById("boot"));
    expect(fetched).toEqual([]);
    const progress = await frame.evaluate(async (language) => {
      const heard = [];
      await window.warrenLoader.programs.load(language, (loaded, total) => heard.push(loaded / total));
      return heard;
    }, language);
    expect([progress[0], progress.at(-1)]).toEqual([0, 1]);
    for (let run = 0; run < 2; run++) expect(printed([await firstTurn(frame, language, programs.hello)])).toBe("hello\n");
    expect(fetched).toEqual([...new Set(fetched)].filter((url) => url.includes(`/runtimes/${language}/`)));
  });
}

test("one long call that no interpreter counts is stopped too, while the page answers", async ({ machine, page }) => {
  const neighbour = await machine.start("python", LANGUAGES.python.ticking);
  const stuck = firstTurn(page, "python", "import itertools\nsum(itertools.repeat(0))");
  await machine.advance(1000);
  expect(neighbour.out).toBe("tick\n");
  expect((await stuck).then).toEqual({ stopped: { why: "busy" } });
});

test("a turn is not taken for busy because time has passed on the page's clock", async ({ page }) => {
  await page.clock.install();
  await page.goto("./");
  await callPrograms(page, "load", "javascript");
  let turn;
  const running = firstTurn(page, "javascript", LANGUAGES.javascript.honest).then((ended) => (turn = ended));
  for (let hours = 0; hours < 20 && !turn; hours++) await page.clock.fastForward(3_600_000);
  expect(printed([await running])).toBe("832040\n");
});

test("a program has no way to JavaScript's globals or to the network", async ({ machine }) => {
  const python = await machine.run("python", `for name in ("js", "pyodide", "pyodide_js", "ctypes", "_pyodide_core", "_ctypes", "_socket"):
    try:
        module = __import__(name)
        module.socket() if name == "_socket" else module.dlopen("x")
    except (ImportError, OSError): print("refused")`);
  expect(python.out).toMatch(/^(refused\n){4}/);
  expect(python.end.wait).toBeUndefined();
  const javascript = await machine.run("javascript", `console.log(["self", "postMessage", "XMLHttpRequest", "WebSocket", "indexedDB", "warrenHost"].filter((name) => name in Function("return this")()))`);
  expect(javascript.out).toBe("[]\n");
});

test("code that got out of its interpreter would have no network, storage or page", async ({ machine, page, site, problems }) => {
  problems.allow(/Content Security Policy|Fetch API cannot load/);
  const requests = [];
  const other = await serve(dist, { intercept: async (request) => void requests.push(request.url) });
  await machine.start("javascript", LANGUAGES.javascript.ticking);
  const [frame] = page.mainFrame().childFrames();
  const attempts = (urls) =>
    Promise.all(
      [
        ...urls.flatMap((url) => [() => fetch(url, { mode: "no-cors" }), () => import(url)]),
        () => indexedDB.open("x"),
        () => localStorage.length,
        () => parent.document.title,
        () => new BroadcastChannel("x").name && globalThis.document.cookie,
      ].map((attempt) => Promise.resolve().then(attempt).then(() => `${attempt}`, () => "refused")),
    );
  const urls = [`${other.url}embed.js`, `${site.url}embed.js`];
  expect(await frame.evaluate(() => origin)).toBe("null");
  expect(page.workers().length).toBeGreaterThan(0);
  for (const place of [frame, page.workers()[0]]) expect(new Set(await place.evaluate(attempts, urls))).toEqual(new Set(["refused"]));
  expect(requests).toEqual([]);
  expect(await page.locator("meta[http-equiv]").getAttribute("content")).not.toMatch(/'unsafe-eval'/);
  other.close();
});

test("the one-file build says that it has no runtimes, unless a package has put them beside it", async ({ page }) => {
  await page.goto("warren.html");
  expect((await firstTurn(page, "javascript", "")).then).toEqual({ stopped: { why: "unavailable", detail: "one-file" } });
  await page.goto("warren.html?runtimes=javascript");
  expect((await firstTurn(page, "javascript", "")).then).toEqual({ exit: { code: 0 } });
  expect(await callPrograms(page, "load", "python")).toEqual({ why: "unavailable", detail: "one-file" });
});

test("without JSPI, Python says so and JavaScript runs", async ({ page }) => {
  await page.addInitScript(() => delete WebAssembly.Suspending);
  await page.goto("./");
  expect(await callPrograms(page, "load", "python")).toEqual({ why: "unavailable", detail: "jspi" });
  expect((await firstTurn(page, "javascript", "")).then).toEqual({ exit: { code: 0 } });
});

test("a download that fails says why, and the next start tries again", async ({ page, problems }) => {
  problems.allow(/Failed to load resource/);
  await page.goto("./");
  for (const [answer, detail] of [
    [(route) => route.abort(), "its runtime could not be loaded: check the connection"],
    [(route) => route.fulfill({ body: "cut short" }), "its runtime did not arrive whole: check the connection"],
  ]) {
    await page.route("**/quickjs-wasm-*", answer, { times: 1 });
    expect((await firstTurn(page, "javascript", "")).then).toEqual({ stopped: { why: "unavailable", detail } });
  }
  expect((await firstTurn(page, "javascript", "")).then).toEqual({ exit: { code: 0 } });
});
