/* Mapping memory: anonymous, or shared through a file from memfd_create. */
#ifndef _SYS_MMAN_H
#define _SYS_MMAN_H
#include <bits/mman.h>
#include <sys/types.h>
#define PROT_NONE 0
#define PROT_READ 1
#define PROT_WRITE 2
#define MAP_SHARED 1
#define MAP_PRIVATE 2
#define MAP_ANON MAP_ANONYMOUS
#define MAP_FAILED ((void *)-1)
#define MFD_CLOEXEC 1
void *mmap(void *, size_t, int, int, int, off_t);
int munmap(void *, size_t), mprotect(void *, size_t, int);
int memfd_create(const char *, unsigned);
#endif
