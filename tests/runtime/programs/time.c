#include <sys/resource.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#include "seeded.h"

int main(int argc, char **argv)
{
    const char *format = "%a %A %b %B %c %C %d %D %e %F %g %G %h %H %I %j %m %M %n %p %r %R %S "
                         "%t %T %u %U %V %w %W %x %X %y %Y %z %% %Ey %Od";
    char text[400];
    for (int i = 0; i < CASES(40); i++) {
        time_t when = (long)bits() % 20000000000;
        struct tm t = *gmtime(&when);
        if (i & 1) { /* near a new year, where week numbers are hard, and not normalised */
            t.tm_mon = 12 * ((int)below(5) - 2);
            t.tm_mday = (int)below(14) - 7;
            t.tm_sec -= 100000;
        }
        long seconds = mktime(&t);
        size_t length = strftime(text, sizeof text, format, &t);
        printf("%ld %ld %zu %s %s", (long)when, seconds, length, text, asctime(&t));
    }
    time_t leap_day = 951782400;
    printf("%s%zu\n", ctime(&leap_day), strftime(text, 10, "%F", localtime(&leap_day)));
    printf("%g\n", difftime(5, 7));

    struct timespec before, after;
    struct timeval now;
    clock_t start = clock();
    clock_gettime(CLOCK_MONOTONIC, &before);
    while (clock() == start)
        continue;
    clock_gettime(CLOCK_MONOTONIC, &after);
    gettimeofday(&now, NULL);
    printf("%d %d\n", after.tv_sec > before.tv_sec || after.tv_nsec > before.tv_nsec,
           labs(time(NULL) - now.tv_sec) <= 1);

    struct rusage used;
    usleep(20000);
    clock_gettime(CLOCK_MONOTONIC, &before);
    long slept = (before.tv_sec - after.tv_sec) * 1000000000 + before.tv_nsec - after.tv_nsec;
    getrusage(RUSAGE_SELF, &used);
    printf("%d %d\n", slept >= 20000000, used.ru_utime.tv_sec < 60);
    return 0;
}
