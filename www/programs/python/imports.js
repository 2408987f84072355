// Which of its imports Python's wasm may call. The others lead to JavaScript objects, or to state that a reset would
// not undo, so a program has no way to them, however it subverts the interpreter.

const ALLOWED = new RegExp(
  `^(${[
    "fd_\\w+|environ_\\w+|clock_\\w+|random_get|emscripten_(date_now|get_now|resize_heap|get_heap_max)",
    "_(tzset|timegm|mktime|localtime|gmtime|abort)_js|__assert_fail|_emscripten_get_progname|_PyEM_TrampolineCall_JS",
    "__syscall_(openat|faccessat|f?chdir|f?chmod|fchmodat2|fchown32|fchownat|dup3?|fcntl64|ioctl|fdatasync|f?truncate64)",
    "__syscall_([fl]?stat64|newfstatat|f?statfs64|getcwd|getdents64|mkdirat|readlinkat|unlinkat|rmdir|renameat|symlinkat)",
    "__syscall_(utimensat|getuid32_js|umask_js)",
  ].join("|")})$`,
);
const ENOSYS = 52;

/**
 * @param {WebAssembly.Module} module
 * @param {Record<string, any>} offered Emscripten's.
 * @param {Record<string, unknown>} own These take the place of any of that name.
 * @param {(name: string) => unknown} refuse
 */
export function allowedImports(module, offered, own, refuse) {
  const imports = WebAssembly.Module.imports(module).filter(({ kind }) => kind === "function");
  /** @param {string} name */
  const refusal = (name) => (/^__syscall_|^_(mmap|munmap|msync)_js$/.test(name) ? () => -ENOSYS : () => refuse(name));
  return Object.fromEntries(imports.map(({ name }) => [name, own[name] ?? (ALLOWED.test(name) ? offered[name] : refusal(name))]));
}
