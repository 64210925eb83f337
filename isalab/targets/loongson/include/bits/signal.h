/* Linux's signal numbers that are particular to MIPS n64. */
#define SIGUSR1 16
#define SIGUSR2 17
