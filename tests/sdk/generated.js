// For tests that run generated code.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";

const hasPhpAmqplib = spawnSync("php", ["-r", 'exit(stream_resolve_include_path("PhpAmqpLib/autoload.php") ? 0 : 1);']).status === 0;
/** Why each client's tests are skipped, if they are. */
export const CLIENTS = {
  pika: false,
  "php-amqplib": !hasPhpAmqplib && "php-amqplib is not on PHP's include path; only Debian and Ubuntu have a package that puts it there",
  amqplib: false,
};
/** Only a failing test waits this long. */
const PATIENCE_MS = 90_000;

/** Gathers what processes print. */
export function watch(server) {
  const lines = [];
  return {
    follow: (child) => [child.stdout, child.stderr].forEach((input) => createInterface({ input }).on("line", (line) => lines.push(line))),
    printed: (start) => lines.filter((line) => line.startsWith(start)).length,
    async until(holds) {
      for (const deadline = Date.now() + PATIENCE_MS; !holds(); await setTimeout(20)) {
        assert.ok(Date.now() < deadline, [JSON.stringify(server.ledger()), ...lines].join("\n"));
      }
    },
  };
}
