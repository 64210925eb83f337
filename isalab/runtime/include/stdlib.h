/* Memory, conversions, sorting, random numbers and the end of the program. */
#ifndef _STDLIB_H
#define _STDLIB_H
#include <alloca.h>
#include <sys/types.h>
typedef struct { int quot, rem; } div_t;
typedef struct { long quot, rem; } ldiv_t;
typedef struct { long long quot, rem; } lldiv_t;
#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
#define RAND_MAX 2147483647
#define MB_CUR_MAX ((size_t)4)

void *malloc(size_t), *calloc(size_t, size_t), *realloc(void *, size_t),
    *aligned_alloc(size_t, size_t), free(void *);
int posix_memalign(void **, size_t, size_t);

_Noreturn void abort(void), exit(int), _Exit(int), quick_exit(int);
int atexit(void (*)(void)), at_quick_exit(void (*)(void)), system(const char *);
char *getenv(const char *);

int atoi(const char *), abs(int);
long atol(const char *), strtol(const char *, char **, int), labs(long);
long long atoll(const char *), strtoll(const char *, char **, int), llabs(long long);
unsigned long strtoul(const char *, char **, int);
unsigned long long strtoull(const char *, char **, int);
double atof(const char *), strtod(const char *, char **);
float strtof(const char *, char **);
long double strtold(const char *, char **);
div_t div(int, int);
ldiv_t ldiv(long, long);
lldiv_t lldiv(long long, long long);

void qsort(void *, size_t, size_t, int (*)(const void *, const void *)),
    *bsearch(const void *, const void *, size_t, size_t, int (*)(const void *, const void *));

int rand(void), rand_r(unsigned *);
long random(void), lrand48(void), mrand48(void);
double drand48(void);
void srand(unsigned), srandom(unsigned), srand48(long);

int mblen(const char *, size_t), mbtowc(wchar_t *, const char *, size_t), wctomb(char *, wchar_t);
size_t mbstowcs(wchar_t *, const char *, size_t), wcstombs(char *, const wchar_t *, size_t);
#endif
