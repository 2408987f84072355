// A booted interpreter's memory, which is copied back to start each process from the same state.

const PAGE_BYTES = 2 ** 16;

export class MemoryImage {
  #memory;
  /** The memory up to its last byte that is not 0. */
  #used;
  #size;

  /**
   * Remembers `memory` as it is, or else makes it what `blob()` gave in another worker.
   * @param {WebAssembly.Memory} memory
   * @param {ArrayBuffer} [saved]
   */
  constructor(memory, saved) {
    const words = new Uint32Array(saved ?? memory.buffer);
    this.#memory = memory;
    this.#size = words.byteLength;
    let end = words.length;
    while (end > 0 && words[end - 1] === 0) end--;
    this.#used = new Uint8Array(words.slice(0, end).buffer);
    if (!saved) return;
    const lacking = this.#size - memory.buffer.byteLength;
    if (lacking > 0) memory.grow(lacking / PAGE_BYTES);
    this.restore();
  }

  blob() {
    return new Blob([this.#used, new Uint8Array(this.#size - this.#used.length)]);
  }

  /** Memory cannot shrink, so this gives false once it has grown. */
  restore() {
    const bytes = new Uint8Array(this.#memory.buffer);
    if (bytes.length > this.#size) return false;
    bytes.set(this.#used);
    bytes.fill(0, this.#used.length);
    return true;
  }
}
