// The build and the page agree on this.

/**
 * Where the site keeps a file that the page fetches, such as `files/lessons/ack-0123456789ab.json`.
 * @param {string} name
 * @param {string} hash
 */
export const hashedPath = (name, hash) => `files/${name.replace(/\.\w+$/, `-${hash}$&`)}`;
