// `node:url`, and the two functions of `node:querystring` that amqplib uses.
export const { URL, URLSearchParams } = globalThis;

/** @param {string | URL} url */
export const fileURLToPath = (url) => decodeURIComponent(new URL(url).pathname);

/** @param {string} query */
export const parse = (query) => Object.fromEntries([...new URLSearchParams(query)].reverse());

/** Unlike `decodeURIComponent`, it leaves a stray percent sign alone. @param {string} text */
export const unescape = (text) => new URLSearchParams(`=${text.replace(/[+&]/g, encodeURIComponent)}`).get("");
