/* Long options, as GNU has them. */
#ifndef _GETOPT_H
#define _GETOPT_H
#include <unistd.h>
struct option { const char *name; int has_arg, *flag, val; };
#define no_argument 0
#define required_argument 1
#define optional_argument 2
int getopt_long(int, char *const *, const char *, const struct option *, int *);
#endif
