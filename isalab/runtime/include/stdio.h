/* Streams, and formatted input and output. */
#ifndef _STDIO_H
#define _STDIO_H
#include <stddef.h>
typedef struct __file FILE;
typedef long fpos_t, ssize_t, off_t;
extern FILE *stdin, *stdout, *stderr;
#define stdin stdin
#define stdout stdout
#define stderr stderr

#define EOF (-1)
#define BUFSIZ 4096
#define FILENAME_MAX 4096
#define FOPEN_MAX 16
#define L_tmpnam 20
#define TMP_MAX 10000
#define SEEK_SET 0
#define SEEK_CUR 1
#define SEEK_END 2
#define _IOFBF 0
#define _IOLBF 1
#define _IONBF 2

FILE *fopen(const char *, const char *), *freopen(const char *, const char *, FILE *),
    *fdopen(int, const char *), *tmpfile(void);
int fclose(FILE *), fflush(FILE *), feof(FILE *), ferror(FILE *), fileno(FILE *),
    setvbuf(FILE *, char *, int, size_t), remove(const char *), rename(const char *, const char *),
    fseek(FILE *, long, int), fgetpos(FILE *, fpos_t *), fsetpos(FILE *, const fpos_t *),
    fgetc(FILE *), getc(FILE *), getchar(void), ungetc(int, FILE *),
    fputc(int, FILE *), putc(int, FILE *), putchar(int), fputs(const char *, FILE *),
    puts(const char *);
long ftell(FILE *);
void clearerr(FILE *), rewind(FILE *), setbuf(FILE *, char *), perror(const char *);
char *fgets(char *, int, FILE *), *gets(char *), *tmpnam(char *);
size_t fread(void *, size_t, size_t, FILE *), fwrite(const void *, size_t, size_t, FILE *);

int printf(const char *, ...), fprintf(FILE *, const char *, ...),
    sprintf(char *, const char *, ...), snprintf(char *, size_t, const char *, ...),
    vprintf(const char *, __builtin_va_list), vfprintf(FILE *, const char *, __builtin_va_list),
    vsprintf(char *, const char *, __builtin_va_list),
    vsnprintf(char *, size_t, const char *, __builtin_va_list),
    scanf(const char *, ...), fscanf(FILE *, const char *, ...),
    sscanf(const char *, const char *, ...), vscanf(const char *, __builtin_va_list),
    vfscanf(FILE *, const char *, __builtin_va_list),
    vsscanf(const char *, const char *, __builtin_va_list);

/* There are no threads, so nothing is ever locked. */
#define getc_unlocked getc
#define getchar_unlocked getchar
#define putc_unlocked putc
#define putchar_unlocked putchar

/* Textbook programs define a getline of their own, so it is declared only on request. */
#if defined _POSIX_C_SOURCE || defined _XOPEN_SOURCE || defined _GNU_SOURCE
ssize_t getline(char **, size_t *, FILE *), getdelim(char **, size_t *, int, FILE *);
#endif
#ifdef _GNU_SOURCE
int asprintf(char **, const char *, ...), vasprintf(char **, const char *, __builtin_va_list);
#endif
#endif
