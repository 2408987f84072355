// What stops a process. docs/sandbox.md states these.
const MIB = 2 ** 20;

/** The interpreter's memory, which includes some tens of megabytes of its own. */
export const MEMORY_BYTES = 256 * MIB;
/** Bytes that have arrived on its sockets and that it has not read. */
export const UNREAD_BYTES = 64 * MIB;
/** All the files that it has written. */
export const FILE_BYTES = 64 * MIB;

export const TURN_PRINTED_CHARACTERS = MIB;
export const TURN_WRITTEN_BYTES = 32 * MIB;
export const TURN_ACTS = 100_000;
