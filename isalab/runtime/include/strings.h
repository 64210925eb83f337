/* BSD's string functions. */
#ifndef _STRINGS_H
#define _STRINGS_H
#include <string.h>
int bcmp(const void *, const void *, size_t), ffs(int);
void bcopy(const void *, void *, size_t);
char *index(const char *, int), *rindex(const char *, int);
#endif
