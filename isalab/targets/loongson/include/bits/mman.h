/* Linux's page size and flags for mmap on MIPS n64. */
#define __PAGE_SIZE 4096
#define MAP_ANONYMOUS 0x800
#define MAP_FIXED 0x10
