/* Linux's error numbers that are particular to MIPS n64. */
#define EAGAIN 11
#define ELOOP 90
#define ENAMETOOLONG 78
#define ENOTEMPTY 93
#define ENOSYS 89
#define EOVERFLOW 79
#define EILSEQ 88
