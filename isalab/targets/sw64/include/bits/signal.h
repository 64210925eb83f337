/* Linux's signal numbers that are particular to SW64. */
#define SIGUSR1 30
#define SIGUSR2 31
