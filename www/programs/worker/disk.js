// Finds which files of a process's working directory have changed since they were last reported.

/** @param {Uint8Array} a @param {Uint8Array | undefined} b */
function areEqual(a, b) {
  if (a.length !== b?.length) return false;
  for (let index = 0; index < a.length; index++) if (a[index] !== b[index]) return false;
  return true;
}

export class Disk {
  #reported;
  /** @type {(() => Map<string, Uint8Array>) | undefined} */
  #list;

  /** @param {{path: string, bytes: Uint8Array}[]} files */
  constructor(files) {
    this.#reported = new Map(files.map(({ path, bytes }) => [path, bytes]));
  }

  /** @param {() => Map<string, Uint8Array>} list */
  touch(list) {
    this.#list = list;
  }

  takeChanges() {
    /** @type {{path: string, bytes: Uint8Array | null}[]} */
    const changes = [];
    const files = this.#list?.();
    this.#list = undefined;
    if (!files) return changes;
    for (const path of this.#reported.keys()) if (!files.has(path)) changes.push({ path, bytes: null });
    for (const [path, bytes] of files) if (!areEqual(bytes, this.#reported.get(path))) changes.push({ path, bytes: bytes.slice() });
    for (const { path, bytes } of changes) {
      if (bytes) this.#reported.set(path, bytes);
      else this.#reported.delete(path);
    }
    return changes;
  }
}
