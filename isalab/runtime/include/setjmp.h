/* Jumps out of functions. */
#ifndef _SETJMP_H
#define _SETJMP_H
#include <bits/setjmp.h>
int setjmp(jmp_buf) __attribute__((__returns_twice__));
_Noreturn void longjmp(jmp_buf, int);
#define setjmp setjmp
#endif
