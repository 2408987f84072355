// A static file server on loopback, for `./dev run`, `npx warren`, the tests and the benchmarks.
import { once } from "node:events";
import { readFile, stat } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join, posix } from "node:path";

/** @type {Record<string, string>} */
const CONTENT_TYPES = {
  ".css": "text/css",
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript",
  ".json": "application/json",
  ".png": "image/png",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};

/**
 * @param {string} folder
 * @param {string} base
 * @param {import("node:http").IncomingMessage} request
 * @param {import("node:http").ServerResponse} response
 */
async function answer(folder, base, request, response) {
  const { pathname } = new URL(request.url ?? "/", "http://localhost");
  const path = posix.normalize(decodeURIComponent(pathname).replaceAll("\\", "/"));
  if (!path.startsWith(base)) throw new Error("outside the site");
  const file = join(folder, path.slice(base.length), path.endsWith("/") ? "index.html" : "");
  if ((await stat(file)).isDirectory()) {
    response.writeHead(301, { location: `./${posix.basename(pathname)}/` }).end();
    return;
  }
  const body = await readFile(file);
  response.writeHead(200, {
    "content-type": CONTENT_TYPES[extname(file)] ?? "text/plain; charset=utf-8",
    "cache-control": /-[0-9a-f]{12}\.\w+$/.test(file) ? "max-age=31536000, immutable" : "no-cache",
  });
  response.end(body);
}

/**
 * Serves `folder` under the path `base`. Port 0 takes any free one. `intercept` sees each request first, and may
 * answer it.
 * @param {string} folder
 * @param {{port?: number, base?: string, intercept?: (...exchange: Parameters<import("node:http").RequestListener>) => Promise<void>}} [options]
 */
export async function serve(folder, { port = 0, base = "/", intercept } = {}) {
  const server = createServer(async (request, response) => {
    await intercept?.(request, response);
    if (response.writableEnded) return;
    answer(folder, base, request, response).catch(() => response.writeHead(404).end("Not found"));
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  const address = /** @type {import("node:net").AddressInfo} */ (server.address());
  return {
    server,
    url: `http://127.0.0.1:${address.port}${base}`,
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
