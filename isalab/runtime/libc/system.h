/* What the whole library shares: the way into the kernel, and the hooks that exit calls.
 *
 * A program may define its own read, index or getline, so the library never calls a function
 * that ISO C does not reserve. Its own names begin with two underscores. */
#include <bits/syscall.h>
#include <errno.h>
#include <stddef.h>

/* In each target's start.s. A failure returns minus the error number. */
long __syscall(long number, long a, long b, long c, long d, long e, long f);

/* The same with C's convention: a failure sets errno and returns -1. */
long __system(long number, long a, long b, long c, long d);

/* Moves the end of the heap. Returns the old end, or null. */
char *__move_break(long bytes);

/* Writes to the standard error without stdio. */
void __complain(const char *text);

/* Null until needed, so that a program links only the clean-up that it uses. */
extern void (*__run_exit_handlers)(void);
extern int (*__flush_all)(void);

extern char **__environment;
