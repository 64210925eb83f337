/* An interpreter for a small dynamic language, which README.md in this folder describes.
 *
 * A script goes through lexer.c, parser.c and compiler.c, and its bytecode runs in machine.c.
 * The files lib_*.c are its standard library.
 *
 * Scripts check their results with `assert` and `expect`. The interpreter checks that each
 * statement's code leaves the stack as it found it, and that every byte of the heap is freed. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "script.h"

static const char USAGE[] =
    "usage: script < program\n"
    "A program is like this: for i in 1..4 { print(\"{i} squared is {i * i}\"); }\n"
    "`isalab input script` prints an example.\n";

static struct string *read_source(void)
{
    char chunk[4096];
    for (size_t got; (got = fread(chunk, 1, sizeof chunk, stdin)) > 0;)
        put_bytes(chunk, (int)got);
    struct string *source = take_text(0).string;
    if (!source->length)
        fail("there is no input");
    if (memchr(source->bytes, '\0', (size_t)source->length))
        fail("the input is not text");
    return source;
}

static void run(void)
{
    open_core();
    open_strings();
    open_lists();
    open_maps();
    open_math();
    open_patterns();
    open_json();
    open_codecs();
    open_dates();
    struct function *function = compile(read_source()->bytes);
    struct closure *program = new_object(CLOSURE, sizeof *program);
    program->function = function;
    call(object(program), 0, NULL);
    if (assertions)
        printf("%ld checks passed; %ld collections\n", assertions, vm.collections);
}

static bool runs_to_its_end(void)
{
    static jmp_buf catcher;
    vm.catcher = &catcher;
    vm.top = vm.stack;
    if (setjmp(catcher)) {
        /* Showing the error may fail too, which leads here again with a plain string. */
        scratch.length = vm.nesting = vm.frame_count = 0;
        vm.top = vm.stack;
        put_value(vm.error, false);
        fprintf(stderr, "script: line %d: %s\n", vm.error_line, take_text(0).string->bytes);
        return false;
    }
    run();
    return true;
}

int main(int argc, char **argv)
{
    (void)argv;
    bool succeeded = argc == 1 && runs_to_its_end();
    free_syntax();
    free_heap();
    if (vm.heap_bytes) {
        fprintf(stderr, "script: self-check failed: %zu bytes were lost\n", vm.heap_bytes);
        return 1;
    }
    if (!succeeded)
        fputs(USAGE, stderr);
    return !succeeded;
}
