/* Linux's page size and flags for mmap on SW64. */
#define __PAGE_SIZE 8192
#define MAP_ANONYMOUS 0x10
#define MAP_FIXED 0x100
