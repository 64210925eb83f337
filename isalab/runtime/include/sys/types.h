/* POSIX's types. */
#ifndef _SYS_TYPES_H
#define _SYS_TYPES_H
#include <stddef.h>
typedef long ssize_t, off_t, time_t, clock_t, suseconds_t;
typedef int pid_t;
typedef unsigned mode_t, uid_t, gid_t, nlink_t;
typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long int64_t;
typedef unsigned char u_char, u_int8_t;
typedef unsigned short u_short, ushort, u_int16_t;
typedef unsigned u_int, uint, u_int32_t;
typedef unsigned long u_long, ulong, u_int64_t;
typedef char *caddr_t;
#endif
