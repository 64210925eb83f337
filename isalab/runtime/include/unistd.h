/* The few POSIX calls that benchmarks use. */
#ifndef _UNISTD_H
#define _UNISTD_H
#include <sys/types.h>
#define STDIN_FILENO 0
#define STDOUT_FILENO 1
#define STDERR_FILENO 2
#define SEEK_SET 0
#define SEEK_CUR 1
#define SEEK_END 2
ssize_t read(int, void *, size_t), write(int, const void *, size_t);
off_t lseek(int, off_t, int);
int close(int), unlink(const char *), isatty(int), fchown(int, uid_t, gid_t);
unsigned sleep(unsigned);
int usleep(unsigned);
int ftruncate(int, off_t), getpagesize(void);
pid_t getpid(void);
void *sbrk(long);
_Noreturn void _exit(int);
extern char *optarg;
extern int optind, opterr, optopt;
int getopt(int, char *const *, const char *);
#define F_OK 0
#define W_OK 2
#define R_OK 4
int access(const char *, int);
#define _SC_CLK_TCK 2
#define _SC_PAGESIZE 30
#define _SC_PAGE_SIZE _SC_PAGESIZE
#define _SC_NPROCESSORS_CONF 83
#define _SC_NPROCESSORS_ONLN 84
long sysconf(int);
#endif
