/* Linux's system-call numbers on MIPS n64. */
#define __SYS_read 5000
#define __SYS_write 5001
#define __SYS_close 5003
#define __SYS_lseek 5008
#define __SYS_brk 5012
#define __SYS_getpid 5038
#define __SYS_kill 5060
#define __SYS_rename 5080
#define __SYS_unlink 5085
#define __SYS_fchmod 5089
#define __SYS_fchown 5091
#define __SYS_exit_group 5205
#define __SYS_clock_gettime 5222
#define __SYS_openat 5247
#define __SYS_utimensat 5275
