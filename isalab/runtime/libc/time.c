/* Clocks and the calendar. Local time is UTC. */
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/timeb.h>
#include <sys/times.h>
#include <unistd.h>

#include "system.h"

enum { BILLION = 1000000000 };

/* Nothing else runs, so to sleep is only to put the clocks forward by these nanoseconds. */
static long slept;

static int read_clock(clockid_t clock, struct timespec *now)
{
    if (__system(__SYS_clock_gettime, clock, (long)now, 0, 0))
        return -1;
    if (slept && clock != CLOCK_PROCESS_CPUTIME_ID && clock != CLOCK_THREAD_CPUTIME_ID) {
        now->tv_sec += (now->tv_nsec + slept) / BILLION;
        now->tv_nsec = (now->tv_nsec + slept) % BILLION;
    }
    return 0;
}

static int sleep_for(long seconds, long nanoseconds)
{
    slept += seconds * BILLION + nanoseconds;
    return 0;
}

unsigned sleep(unsigned seconds) { return sleep_for(seconds, 0); }
int usleep(unsigned microseconds) { return sleep_for(0, 1000L * microseconds); }

int nanosleep(const struct timespec *length, struct timespec *left)
{
    return sleep_for(length->tv_sec, length->tv_nsec);
}

static long microseconds(clockid_t clock)
{
    struct timespec now;
    return read_clock(clock, &now) ? -1 : now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

int clock_gettime(clockid_t clock, struct timespec *now) { return read_clock(clock, now); }
clock_t clock(void) { return microseconds(CLOCK_PROCESS_CPUTIME_ID); }
double difftime(time_t later, time_t earlier) { return (double)(later - earlier); }

int timespec_get(struct timespec *now, int base)
{
    return base == TIME_UTC && read_clock(CLOCK_REALTIME, now) == 0 ? base : 0;
}

time_t time(time_t *copy)
{
    time_t now = microseconds(CLOCK_REALTIME) / 1000000;
    return copy ? *copy = now : now;
}

int gettimeofday(struct timeval *now, void *zone)
{
    long elapsed = microseconds(CLOCK_REALTIME);
    if (now)
        *now = (struct timeval){elapsed / 1000000, elapsed % 1000000};
    if (zone)
        memset(zone, 0, sizeof(struct timezone));
    return 0;
}

int ftime(struct timeb *now)
{
    long milliseconds = microseconds(CLOCK_REALTIME) / 1000;
    *now = (struct timeb){milliseconds / 1000, milliseconds % 1000};
    return 0;
}

int clock_getres(clockid_t clock, struct timespec *step)
{
    if (step)
        *step = (struct timespec){0, 1};
    return 0;
}

clock_t times(struct tms *used)
{
    clock_t ticks = microseconds(CLOCK_PROCESS_CPUTIME_ID) / 10000;
    if (used)
        *used = (struct tms){.tms_utime = ticks};
    return ticks;
}

int getrusage(int who, struct rusage *used)
{
    long elapsed = who == RUSAGE_SELF ? microseconds(CLOCK_PROCESS_CPUTIME_ID) : 0;
    *used = (struct rusage){.ru_utime = {elapsed / 1000000, elapsed % 1000000}};
    return 0;
}

/* ---- The calendar ---- */

enum { DAY = 24 * 60 * 60, THURSDAY = 4 };

static long floor_divide(long a, long b) { return (a >= 0 ? a : a - b + 1) / b; }

/* Days from 1970 to the start of a month, which may lie outside 0..11. Years are counted from
 * March, which puts the leap day last, and then every five months have 153 days. */
static long days_before(long year, long month)
{
    long carry = floor_divide(month - 2, 12);
    year += carry;
    month -= 2 + 12 * carry;
    long leap_days = floor_divide(year, 4) - floor_divide(year, 100) + floor_divide(year, 400);
    return 365 * year + leap_days + (153 * month + 2) / 5 - 719468;
}

static struct tm *break_down(time_t when, struct tm *t)
{
    long day = floor_divide(when, DAY), second = when - day * DAY;
    long year = 1971 + floor_divide(day * 400, 146097); /* too late, by two years at most */
    while (days_before(year, 0) > day)
        year--;
    if (year - 1900 != (int)(year - 1900)) {
        errno = EOVERFLOW;
        return NULL;
    }
    t->tm_year = (int)(year - 1900);
    t->tm_yday = (int)(day - days_before(year, 0));
    t->tm_mon = t->tm_yday / 31;
    t->tm_mon += days_before(year, t->tm_mon + 1) <= day;
    t->tm_mday = (int)(day - days_before(year, t->tm_mon) + 1);
    t->tm_wday = (int)(day + THURSDAY - 7 * floor_divide(day + THURSDAY, 7));
    t->tm_hour = (int)(second / 3600);
    t->tm_min = (int)(second / 60 % 60);
    t->tm_sec = (int)(second % 60);
    t->tm_isdst = 0;
    return t;
}

static struct tm shared;

struct tm *gmtime(const time_t *when) { return break_down(*when, &shared); }
struct tm *localtime(const time_t *when) { return break_down(*when, &shared); }
struct tm *gmtime_r(const time_t *when, struct tm *t) { return break_down(*when, t); }
struct tm *localtime_r(const time_t *when, struct tm *t) { return break_down(*when, t); }

time_t mktime(struct tm *t)
{
    long day = days_before(t->tm_year + 1900L, t->tm_mon) + t->tm_mday - 1;
    time_t when = day * DAY + t->tm_hour * 3600L + t->tm_min * 60L + t->tm_sec;
    return break_down(when, t) ? when : -1;
}

/* ---- Dates as text ---- */

static const char *weekday_name(const struct tm *t)
{
    static const char names[][10] = {"Sunday",   "Monday", "Tuesday", "Wednesday",
                                     "Thursday", "Friday", "Saturday"};
    return (unsigned)t->tm_wday < 7 ? names[t->tm_wday] : "?";
}

static const char *month_name(const struct tm *t)
{
    static const char names[][10] = {"January",   "February", "March",    "April",
                                     "May",       "June",     "July",     "August",
                                     "September", "October",  "November", "December"};
    return (unsigned)t->tm_mon < 12 ? names[t->tm_mon] : "?";
}

/* An ISO 8601 week belongs to the year that holds its Thursday. */
static struct tm thursday_of_week(const struct tm *t)
{
    struct tm thursday = {.tm_year = t->tm_year, .tm_mday = t->tm_yday + 4 - (t->tm_wday + 6) % 7};
    mktime(&thursday);
    return thursday;
}

/* The conversions that stand for several others. */
static const char *expansion(char letter)
{
    switch (letter) {
    case 'c': return "%a %b %e %T %Y";
    case 'D': case 'x': return "%m/%d/%y";
    case 'F': return "%Y-%m-%d";
    case 'r': return "%I:%M:%S %p";
    case 'R': return "%H:%M";
    case 'T': case 'X': return "%H:%M:%S";
    case 'n': return "\n";
    case 't': return "\t";
    case 'z': return "+0000";
    case 'Z': return "UTC";
    }
    return NULL;
}

static int convert(char *text, char letter, const struct tm *t)
{
    switch (letter) {
    case 'a': return sprintf(text, "%.3s", weekday_name(t));
    case 'A': return sprintf(text, "%s", weekday_name(t));
    case 'b': case 'h': return sprintf(text, "%.3s", month_name(t));
    case 'B': return sprintf(text, "%s", month_name(t));
    case 'C': return sprintf(text, "%02ld", floor_divide(t->tm_year, 100) + 19);
    case 'd': return sprintf(text, "%02d", t->tm_mday);
    case 'e': return sprintf(text, "%2d", t->tm_mday);
    case 'g': return sprintf(text, "%02d", (thursday_of_week(t).tm_year % 100 + 100) % 100);
    case 'G': return sprintf(text, "%ld", thursday_of_week(t).tm_year + 1900L);
    case 'H': return sprintf(text, "%02d", t->tm_hour);
    case 'I': return sprintf(text, "%02d", (t->tm_hour + 11) % 12 + 1);
    case 'j': return sprintf(text, "%03d", t->tm_yday + 1);
    case 'm': return sprintf(text, "%02d", t->tm_mon + 1);
    case 'M': return sprintf(text, "%02d", t->tm_min);
    case 'p': return sprintf(text, t->tm_hour < 12 ? "AM" : "PM");
    case 'S': return sprintf(text, "%02d", t->tm_sec);
    case 'u': return sprintf(text, "%d", (t->tm_wday + 6) % 7 + 1);
    case 'U': return sprintf(text, "%02d", (t->tm_yday + 7 - t->tm_wday) / 7);
    case 'V': return sprintf(text, "%02d", thursday_of_week(t).tm_yday / 7 + 1);
    case 'w': return sprintf(text, "%d", t->tm_wday);
    case 'W': return sprintf(text, "%02d", (t->tm_yday + 7 - (t->tm_wday + 6) % 7) / 7);
    case 'y': return sprintf(text, "%02d", (t->tm_year % 100 + 100) % 100);
    case 'Y': return sprintf(text, "%ld", t->tm_year + 1900L);
    }
    return sprintf(text, letter == '%' ? "%%" : "%%%c", letter);
}

size_t strftime(char *text, size_t size, const char *format, const struct tm *t)
{
    size_t length = 0;
    for (; *format; format++) {
        char piece[80] = {*format};
        size_t count = 1;
        if (*format == '%' && format[1]) {
            format += (format[1] == 'E' || format[1] == 'O') && format[2] ? 2 : 1;
            const char *parts = expansion(*format);
            count = parts ? strftime(piece, sizeof piece, parts, t) : convert(piece, *format, t);
        }
        if (length + count >= size)
            return 0;
        memcpy(text + length, piece, count);
        length += count;
    }
    if (size)
        text[length] = '\0';
    return length;
}

char *asctime(const struct tm *t)
{
    static char text[80];
    strftime(text, sizeof text, "%c\n", t);
    return text;
}

char *ctime(const time_t *when) { return break_down(*when, &shared) ? asctime(&shared) : NULL; }
