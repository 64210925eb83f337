/* Strings and blocks of memory. */
#ifndef _STRING_H
#define _STRING_H
#include <stddef.h>
void *memcpy(void *, const void *, size_t), *memmove(void *, const void *, size_t),
    *memset(void *, int, size_t), *memchr(const void *, int, size_t), bzero(void *, size_t);
int memcmp(const void *, const void *, size_t), strcmp(const char *, const char *),
    strncmp(const char *, const char *, size_t), strcoll(const char *, const char *),
    strcasecmp(const char *, const char *), strncasecmp(const char *, const char *, size_t);
size_t strlen(const char *), strnlen(const char *, size_t), strspn(const char *, const char *),
    strcspn(const char *, const char *), strxfrm(char *, const char *, size_t);
char *strcpy(char *, const char *), *stpcpy(char *, const char *),
    *strncpy(char *, const char *, size_t), *strcat(char *, const char *),
    *strncat(char *, const char *, size_t), *strchr(const char *, int),
    *strrchr(const char *, int), *strpbrk(const char *, const char *),
    *strstr(const char *, const char *), *strtok(char *, const char *),
    *strtok_r(char *, const char *, char **), *strsep(char **, const char *),
    *strdup(const char *), *strndup(const char *, size_t), *strerror(int);
#endif
