/* Opening files by descriptor. */
#ifndef _FCNTL_H
#define _FCNTL_H
#include <bits/fcntl.h>
#include <sys/stat.h>
#define O_RDONLY 0
#define O_WRONLY 1
#define O_RDWR 2
#define O_ACCMODE 3
#define AT_FDCWD (-100)
int open(const char *, int, ...), creat(const char *, mode_t);
#endif
