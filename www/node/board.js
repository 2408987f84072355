// The live board's address: the playground's files, and the two requests by which it follows and drives the broker.
import { randomBytes, timingSafeEqual } from "node:crypto";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";

import { serve } from "../../tools/server.js";

/** Room for the largest body that can be published by hand. */
const MOST_REQUEST_BYTES = 20 * 2 ** 20;

/**
 * Why the request is refused, if it is. Any web page can send requests to this machine, and can point a name of its
 * own at it, so only the board's own address is answered.
 * @param {import("node:http").IncomingMessage} request
 */
function refusal({ headers: { host, origin }, socket }) {
  const isOwnHost = ["127.0.0.1", "localhost"].some((name) => host === new URL(`http://${name}:${socket.localPort}`).host);
  if (!isOwnHost) return "This server answers only to 127.0.0.1 and localhost.";
  if (origin !== undefined && origin !== `http://${host}`) return "This server answers only its own page.";
}

/**
 * @param {string} token
 * @param {string} [authorization]
 */
function isToken(token, authorization = "") {
  const [expected, given] = [Buffer.from(`Bearer ${token}`), Buffer.from(authorization)];
  return expected.length === given.length && timingSafeEqual(expected, given);
}

/**
 * @param {number} port
 * @param {Map<string, (body: string) => Uint8Array | void>} calls By path. An Error's message goes to the page.
 */
export async function serveBoard(port, calls) {
  const token = randomBytes(16).toString("hex");

  /** @type {(request: import("node:http").IncomingMessage) => Promise<[number, string | Uint8Array] | undefined>} */
  async function answer(request) {
    const [refused, call] = [refusal(request), calls.get(request.url ?? "")];
    if (refused) return [403, refused];
    if (!call) return undefined;
    if (request.method !== "POST" || !isToken(token, request.headers.authorization)) {
      return [403, "This address is not the one that the server printed. Each start of the server has a new one."];
    }
    if (!(Number(request.headers["content-length"]) <= MOST_REQUEST_BYTES)) return [413, "The request is too large."];
    try {
      return [200, call(await text(request)) ?? ""];
    } catch (error) {
      return [400, /** @type {Error} */ (error).message];
    }
  }

  const site = await serve(fileURLToPath(new URL("..", import.meta.url)), {
    port,
    async intercept(request, response) {
      response.setHeader("content-security-policy", "frame-ancestors 'self'");
      const [status, body] = (await answer(request)) ?? [];
      if (status) response.writeHead(status, { "content-type": "application/octet-stream", "cache-control": "no-store" }).end(body);
    },
  });
  return { url: `${site.url}#live=${token}`, close: site.close };
}
