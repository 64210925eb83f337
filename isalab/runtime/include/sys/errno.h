/* An old home of errno. */
#ifndef _SYS_ERRNO_H
#define _SYS_ERRNO_H
#include <errno.h>
#endif
