// Answers `Host::call` of prelude/host.php. A call is a JSON list of its name and arguments, a newline, and bytes.

/** @import { Host } from "../worker/host.js" */

const NOTHING = new Uint8Array();
const [decoder, encoder] = [new TextDecoder(), new TextEncoder()];

/** The first letter says what follows: `b`ytes, or nothing as it is `c`losed, `r`efused or `e`mpty. @param {Host} host @param {number} socket */
function read(host, socket) {
  const got = host.read(socket) ?? "empty";
  if (typeof got === "string") return encoder.encode(got[0]);
  const answer = new Uint8Array(got.length + 1);
  answer.set(encoder.encode("b"));
  answer.set(got, 1);
  return answer;
}

/**
 * @param {Uint8Array} call
 * @param {Host} host
 * @param {() => number | undefined} line
 */
export async function answer(call, host, line) {
  const end = call.indexOf("\n".charCodeAt(0));
  const [name, first, second] = JSON.parse(decoder.decode(call.subarray(0, end)));
  if (name === "read") return read(host, first);
  if (name === "connect") return encoder.encode(String(host.connect(first, second, line())));
  if (name === "write") host.write(first, call.subarray(end + 1), line());
  if (name === "close") host.close(first, line());
  if (name === "wait") await host.wait({ sockets: first, until: host.now() + Math.ceil(second ?? Infinity), line: line() });
  if (name === "unsupported") host.stop("unsupported", first, line());
  return NOTHING;
}
