/* The beginning and the end of a program. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "system.h"

int main(int argc, char **argv, char **environment);

int __errno;
char **__environment;
void (*__run_exit_handlers)(void);
int (*__flush_all)(void);

/* _start comes here. Linux leaves argc on the stack, then argv and the environment. */
void __start_main(long *stack)
{
    char **argv = (char **)(stack + 1);
    __environment = argv + stack[0] + 1;
    exit(main((int)stack[0], argv, __environment));
}

void _Exit(int status)
{
    for (;;)
        __syscall(__SYS_exit_group, status, 0, 0, 0, 0, 0);
}

void exit(int status)
{
    if (__run_exit_handlers)
        __run_exit_handlers();
    if (__flush_all)
        __flush_all();
    _Exit(status);
}

long __system(long number, long a, long b, long c, long d)
{
    long result = __syscall(number, a, b, c, d, 0, 0);
    if (result >= 0)
        return result;
    errno = (int)-result;
    return -1;
}

char *__move_break(long bytes)
{
    long old = __syscall(__SYS_brk, 0, 0, 0, 0, 0, 0);
    long wanted = (long)((unsigned long)old + bytes);
    if (wanted > 0 && __syscall(__SYS_brk, wanted, 0, 0, 0, 0, 0) == wanted)
        return (char *)old;
    errno = ENOMEM;
    return NULL;
}

char *getenv(const char *name)
{
    size_t length = strlen(name);
    for (char **entry = __environment; *entry; entry++)
        if (strncmp(*entry, name, length) == 0 && (*entry)[length] == '=')
            return *entry + length + 1;
    return NULL;
}

/* There is no command processor, which is what system(NULL) asks. */
int system(const char *command)
{
    if (!command)
        return 0;
    errno = ENOSYS;
    return -1;
}

/* ---- Functions to call at the end ---- */

enum { MAX_HANDLERS = 64 };

struct handlers {
    int count;
    void (*function[MAX_HANDLERS])(void);
};

static struct handlers on_exit, on_quick_exit;

static int add_handler(struct handlers *list, void (*function)(void))
{
    if (list->count == MAX_HANDLERS)
        return -1;
    list->function[list->count++] = function;
    return 0;
}

static void run_handlers(struct handlers *list)
{
    while (list->count > 0)
        list->function[--list->count]();
}

static void run_exit_handlers(void) { run_handlers(&on_exit); }

int atexit(void (*function)(void))
{
    __run_exit_handlers = run_exit_handlers;
    return add_handler(&on_exit, function);
}

int at_quick_exit(void (*function)(void)) { return add_handler(&on_quick_exit, function); }

void quick_exit(int status)
{
    run_handlers(&on_quick_exit);
    _Exit(status);
}

/* ---- Signals. The kernel never hears of a handler: raise calls it directly. ---- */

typedef void (*signal_handler)(int);

static signal_handler on_signal[NSIG];

signal_handler signal(int number, signal_handler handler)
{
    if (number < 1 || number >= NSIG || number == SIGKILL) {
        errno = EINVAL;
        return SIG_ERR;
    }
    signal_handler old = on_signal[number];
    on_signal[number] = handler;
    return old;
}

static int kill_self(int number)
{
    return (int)__system(__SYS_kill, __system(__SYS_getpid, 0, 0, 0, 0), number, 0, 0);
}

static int deliver(int number)
{
    if (number < 1 || number >= NSIG || on_signal[number] == SIG_DFL)
        return kill_self(number);
    if (on_signal[number] != SIG_IGN)
        on_signal[number](number);
    return 0;
}

int raise(int number) { return deliver(number); }

void abort(void)
{
    deliver(SIGABRT);
    kill_self(SIGABRT); /* a handler that returns does not save the program */
    _Exit(128 + SIGABRT);
}

void __complain(const char *text) { __system(__SYS_write, 2, (long)text, strlen(text), 0); }

void __assert_fail(const char *test, const char *file, int line, const char *function)
{
    char digits[12], *first = digits + sizeof digits;
    *--first = '\0';
    do
        *--first = (char)('0' + line % 10);
    while (line /= 10);
    const char *parts[] = {file, ":", first, ": ", function, ": Assertion `", test, "' failed.\n"};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        __complain(parts[i]);
    abort();
}
