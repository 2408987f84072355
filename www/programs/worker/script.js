/**
 * What a program's source is called in its arguments and in its errors, such as `worker.py`.
 * @param {string} name The program's.
 * @param {string} extension
 */
export function scriptName(name, extension) {
  const stem = name.replace(/[^\p{L}\p{N}_.-]+/gu, "_").slice(0, 60);
  return stem.endsWith(extension) ? stem : `${stem || "main"}${extension}`;
}
