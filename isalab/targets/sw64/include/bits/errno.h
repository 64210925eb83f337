/* Linux's error numbers that are particular to SW64. */
#define EAGAIN 35
#define ELOOP 62
#define ENAMETOOLONG 63
#define ENOTEMPTY 66
#define ENOSYS 78
#define EOVERFLOW 112
#define EILSEQ 116
