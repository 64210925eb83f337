/* The few POSIX functions that benchmarks use. The rest of the library calls none of them. */
#include <bits/mman.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <utime.h>

#include "system.h"

ssize_t read(int file, void *to, size_t n) { return __system(__SYS_read, file, (long)to, n, 0); }
int close(int file) { return (int)__system(__SYS_close, file, 0, 0, 0); }
int unlink(const char *path) { return (int)__system(__SYS_unlink, (long)path, 0, 0, 0); }
int fchmod(int file, mode_t mode) { return (int)__system(__SYS_fchmod, file, mode, 0, 0); }
pid_t getpid(void) { return (pid_t)__system(__SYS_getpid, 0, 0, 0, 0); }
void _exit(int status) { _Exit(status); }

ssize_t write(int file, const void *from, size_t size)
{
    return __system(__SYS_write, file, (long)from, size, 0);
}

off_t lseek(int file, off_t offset, int origin)
{
    return __system(__SYS_lseek, file, offset, origin, 0);
}

int fchown(int file, uid_t owner, gid_t group)
{
    return (int)__system(__SYS_fchown, file, (int)owner, (int)group, 0);
}

int utime(const char *path, const struct utimbuf *wanted)
{
    struct timespec both[2] = {{wanted ? wanted->actime : 0}, {wanted ? wanted->modtime : 0}};
    return (int)__system(__SYS_utimensat, AT_FDCWD, (long)path, wanted ? (long)both : 0, 0);
}

int open(const char *path, int flags, ...)
{
    va_list list;
    va_start(list, flags);
    int mode = flags & O_CREAT ? va_arg(list, int) : 0;
    va_end(list);
    return (int)__system(__SYS_openat, AT_FDCWD, (long)path, flags, mode);
}

int creat(const char *path, mode_t mode)
{
    return (int)__system(__SYS_openat, AT_FDCWD, (long)path, O_WRONLY | O_CREAT | O_TRUNC, mode);
}

/* The simulated machine has no terminal. */
int isatty(int file)
{
    errno = ENOTTY;
    return 0;
}

void *sbrk(long bytes)
{
    char *old = __move_break(bytes);
    return old ? old : (void *)-1;
}

/* ---- stat, from what reading and seeking reveal ---- */

static int describe(long file, struct stat *status)
{
    char none;
    *status = (struct stat){.st_mode = S_IFREG | 0644, .st_nlink = 1};
    long here = __syscall(__SYS_lseek, file, 0, SEEK_CUR, 0, 0, 0);
    if (here == -ESPIPE) {
        status->st_mode = S_IFIFO | 0600;
    } else if (__syscall(__SYS_read, file, (long)&none, 0, 0, 0, 0) == -EISDIR) {
        status->st_mode = S_IFDIR | 0755;
    } else {
        status->st_size = __system(__SYS_lseek, file, 0, SEEK_END, 0);
        __system(__SYS_lseek, file, here, SEEK_SET, 0);
    }
    return status->st_size < 0 ? -1 : 0;
}

static int describe_path(const char *path, struct stat *status)
{
    long file = __system(__SYS_openat, AT_FDCWD, (long)path, O_RDONLY, 0);
    if (file < 0)
        return -1;
    int result = describe(file, status);
    __system(__SYS_close, file, 0, 0, 0);
    return result;
}

int fstat(int file, struct stat *status) { return describe(file, status); }
int stat(const char *path, struct stat *status) { return describe_path(path, status); }
int lstat(const char *path, struct stat *status) { return describe_path(path, status); }

int access(const char *path, int wanted)
{
    int mode = wanted & W_OK ? O_WRONLY : O_RDONLY;
    long file = __system(__SYS_openat, AT_FDCWD, (long)path, mode, 0);
    return file < 0 ? -1 : (int)__system(__SYS_close, file, 0, 0, 0);
}

long sysconf(int name)
{
    switch (name) {
    case _SC_CLK_TCK: return 100;
    case _SC_PAGESIZE: return __PAGE_SIZE;
    case _SC_NPROCESSORS_CONF: case _SC_NPROCESSORS_ONLN: return 1;
    }
    errno = EINVAL;
    return -1;
}
