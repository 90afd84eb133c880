// Apart from the schemas, so that the program inside the sandbox need not load zod.
export const MOST_CHANGE_BYTES = 20 * 1024 * 1024;
export const MOST_CHANGED_FILES = 5000;
