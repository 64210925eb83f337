/* The time of day, in microseconds. */
#ifndef _SYS_TIME_H
#define _SYS_TIME_H
#include <sys/types.h>
#include <time.h>
struct timeval { time_t tv_sec; suseconds_t tv_usec; };
struct timezone { int tz_minuteswest, tz_dsttime; };
int gettimeofday(struct timeval *, void *);
#define timersub(a, b, to)                                                     \
    ((to)->tv_sec = (a)->tv_sec - (b)->tv_sec - ((a)->tv_usec < (b)->tv_usec), \
     (to)->tv_usec = ((a)->tv_usec - (b)->tv_usec + 1000000) % 1000000)
#endif
