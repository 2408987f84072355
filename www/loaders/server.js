// Requests from the live board to the `warren serve` that it came from.

/**
 * @param {string} path
 * @param {string} token
 * @param {string} body
 */
export async function askServer(path, token, body) {
  const response = await fetch(path, { method: "POST", headers: { authorization: `Bearer ${token}` }, body }).catch(() => {
    throw new Error("The server does not answer.");
  });
  if (!response.ok) throw new Error(await response.text());
  return new Uint8Array(await response.arrayBuffer());
}
