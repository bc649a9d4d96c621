/** The command worked, and its answer is the unwelcome one: a loop, or no recommendation. */
export const EXIT_FOUND = 1;
/** A bad flag, a crash, or input that could not be read. */
export const EXIT_ERROR = 2;
