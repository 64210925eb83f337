/* Linux's system-call numbers on SW64. */
#define __SYS_read 3
#define __SYS_write 4
#define __SYS_close 6
#define __SYS_unlink 10
#define __SYS_brk 17
#define __SYS_lseek 19
#define __SYS_kill 37
#define __SYS_fchown 123
#define __SYS_fchmod 124
#define __SYS_rename 128
#define __SYS_getpid 174
#define __SYS_exit_group 405
#define __SYS_clock_gettime 420
#define __SYS_openat 450
#define __SYS_utimensat 475
