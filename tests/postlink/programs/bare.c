/* Start-up and just enough of a library for a test, so that there is little else to rewrite. */
#include <stdarg.h>
#include <stddef.h>

int main();

static long system_call(long number, long a, long b, long c) {
    register long v0 asm("$2") = number, a0 asm("$4") = a, a1 asm("$5") = b, a2 asm("$6") = c;
    asm volatile("syscall" : "+r"(v0) : "r"(a0), "r"(a1), "r"(a2)
                 : "$1", "$3", "$7", "$10", "$11", "$12", "$13", "$14", "$15", "$24", "$25", "memory");
    return v0;
}

/* Prints each argument in hexadecimal, whatever its conversion. */
int printf(const char *format, ...) {
    char text[200], *end = text;
    va_list arguments;
    va_start(arguments, format);
    for (; *format; format++) {
        if (*format != '%') {
            *end++ = *format;
            continue;
        }
        unsigned value = va_arg(arguments, unsigned);
        for (int shift = 28; shift >= 0; shift -= 4) *end++ = "0123456789ABCDEF"[value >> shift & 15];
        format++;
    }
    va_end(arguments);
    return system_call(5001, 1, (long)text, end - text);
}

void *memcpy(void *to, const void *from, size_t size) {
    for (size_t i = 0; i < size; i++) ((volatile char *)to)[i] = ((const char *)from)[i];
    return to;
}

void *memset(void *to, int byte, size_t size) {
    for (size_t i = 0; i < size; i++) ((volatile char *)to)[i] = byte;
    return to;
}

void start(long *stack) { system_call(5205, main((int)*stack, stack + 1), 0, 0); }

asm(".text; .globl __start; .type __start,@function; .set push; .set noreorder\n"
    "__start: bal 1f; move $4,$sp\n"
    "1: .cpsetup $31,$2,1b\n"
    "ld $25,%call16(start)($28); jr $25; nop\n"
    ".set pop");
