// Emscripten keeps files outside the interpreter's memory, so they are limited, reported and forgotten here.
import { FILE_BYTES } from "./limits.js";

/** @import { Start } from "../types.js" */
/** @import { Host } from "./host.js" */

export const WORKING_DIRECTORY = "/app";
/** What a file is counted as before it holds anything. */
const EMPTY_FILE_BYTES = 4096;

export class FileSystem {
  #FS;
  #fixed;
  /** @type {Host | undefined} */
  #host;
  /** No less than the size of all the files. */
  #estimate = 0;
  /** A path in the working directory that is not the program's to keep. */
  #ignored = "";

  /**
   * @param {any} FS Emscripten's.
   * @param {Record<string, Uint8Array | string>} fixed The files that every process starts with, by absolute path.
   */
  constructor(FS, fixed) {
    this.#FS = FS;
    this.#fixed = fixed;
    const { node_ops, stream_ops } = FS.filesystems.MEMFS;
    const file = FS.filesystems.MEMFS.ops_table.file;
    const directory = FS.filesystems.MEMFS.ops_table.dir.node;
    /** @param {any} owner @param {string} name @param {Function} original @param {(...args: any[]) => number} growth */
    const watch = (owner, name, original, growth = () => 0) => {
      owner[name] = (/** @type {any[]} */ ...args) => {
        this.#change(growth(...args));
        return original(...args);
      };
    };
    watch(file.stream, "write", stream_ops.write, ({ node }, _bytes, _offset, length, position) => position + length - node.usedBytes);
    watch(file.stream, "msync", stream_ops.msync, ({ node }, _bytes, position, length) => position + length - node.usedBytes);
    watch(file.node, "setattr", node_ops.setattr, (node, { size = 0 }) => size - node.usedBytes);
    for (const name of ["mknod", "symlink"]) watch(directory, name, node_ops[name], () => EMPTY_FILE_BYTES);
    for (const name of ["rename", "unlink"]) watch(directory, name, node_ops[name]);
  }

  /**
   * Takes over the terminal, which is the three standard streams and their names under /dev.
   * @param {(stream: "out" | "err", bytes: Uint8Array) => void} print
   * @param {() => void} read
   */
  connectTerminal(print, read) {
    /** @param {any} stream @param {Int8Array} heap @param {number} at @param {number} length */
    const write = (stream, heap, at, length) => {
      print(stream.node.name === "tty" ? "out" : "err", new Uint8Array(heap.buffer, heap.byteOffset + at, length));
      return length;
    };
    Object.assign(this.#FS.getStream(1).stream_ops, { read, write });
  }

  /** Makes every file, descriptor and directory as it is at the start of a process. */
  reset() {
    const FS = this.#FS;
    this.#host = undefined;
    Object.assign(FS, { root: null, streams: [], nextInode: 1, nameTable: new Array(4096), currentPath: "/" });
    FS.mount(FS.filesystems.MEMFS, {}, "/");
    FS.createDefaultDirectories();
    FS.createDevice.major = 64;
    FS.createDefaultDevices();
    FS.createStandardStreams();
    for (const [path, content] of Object.entries(this.#fixed)) this.#write(path, content);
    FS.mkdirTree(WORKING_DIRECTORY);
    FS.chdir(WORKING_DIRECTORY);
  }

  /**
   * Gives a process its files, and reports its changes to them from now on.
   * @param {Start} start
   * @param {Host} host
   * @param {string} script The name that its source is given in the working directory.
   */
  begin({ files = [], source }, host, script) {
    for (const { path, bytes } of files) this.#write(`${WORKING_DIRECTORY}/${path}`, bytes);
    this.#write(`${WORKING_DIRECTORY}/${script}`, source);
    this.#ignored = script;
    this.#estimate = this.#size();
    this.#host = host;
  }

  /** @param {string} path @param {Uint8Array | string} content */
  #write(path, content) {
    this.#FS.mkdirTree(path.slice(0, path.lastIndexOf("/")));
    this.#FS.writeFile(path, content);
  }

  /** @param {number} growth */
  #change(growth) {
    if (!this.#host) return;
    if (growth > 0 && (this.#estimate += growth) > FILE_BYTES && (this.#estimate = this.#size() + growth) > FILE_BYTES) {
      this.#host.stop("memory");
    }
    this.#host.filesChanged(this.#workingFiles);
  }

  /** A file that has been removed still takes room while it is open. */
  #size() {
    const open = this.#FS.streams.flatMap((/** @type {any} */ stream) => stream?.node ?? []);
    const nodes = new Set([...open, ...Array.from(this.#walk(this.#FS.root, ""), ([, node]) => node)]);
    return [...nodes].reduce((sum, node) => sum + EMPTY_FILE_BYTES + (node.usedBytes ?? 0), 0);
  }

  #workingFiles = () => {
    /** @type {Map<string, Uint8Array>} */
    const files = new Map();
    for (const [path, node] of this.#walk(this.#FS.root.contents[WORKING_DIRECTORY.slice(1)], "")) {
      if (!this.#FS.isFile(node.mode) || path === this.#ignored) continue;
      // Emscripten may keep them as signed bytes.
      const { buffer, byteOffset } = node.contents ?? new Uint8Array();
      files.set(path, new Uint8Array(buffer, byteOffset, node.usedBytes));
    }
    return files;
  };

  /** @param {any} directory @param {string} prefix @returns {Generator<[string, any]>} */
  *#walk(directory, prefix) {
    if (!directory || !this.#FS.isDir(directory.mode)) return;
    for (const [name, node] of Object.entries(directory.contents)) {
      yield [prefix + name, node];
      yield* this.#walk(node, `${prefix}${name}/`);
    }
  }
}
