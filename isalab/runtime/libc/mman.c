/* Mappings, and the files in memory that let two of them share pages. */
#include <sys/mman.h>
#include <unistd.h>

#include "system.h"

void *mmap(void *address, size_t size, int protection, int flags, int file, off_t offset)
{
    long result = __syscall(__SYS_mmap, (long)address, size, protection, flags, file, offset);
    if (result >= 0)
        return (void *)result;
    errno = (int)-result;
    return MAP_FAILED;
}

int munmap(void *address, size_t size)
{
    return (int)__system(__SYS_munmap, (long)address, size, 0, 0);
}

int mprotect(void *address, size_t size, int protection)
{
    return (int)__system(__SYS_mprotect, (long)address, size, protection, 0);
}

int memfd_create(const char *name, unsigned flags)
{
    return (int)__system(__SYS_memfd_create, (long)name, flags, 0, 0);
}

int ftruncate(int file, off_t size) { return (int)__system(__SYS_ftruncate, file, size, 0, 0); }
int getpagesize(void) { return __PAGE_SIZE; }
