/* The module date. A date is a count of days, in which 1 January of the year 1 is day 1. */
#include <stdio.h>

#include "script.h"

enum { LAST_DAY = 3652059 }; /* the end of 9999 */

struct date {
    int year, month, day;
};

static int month_length(int year, int month)
{
    static const int lengths[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    bool is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    return lengths[month - 1] + (month == 2 && is_leap);
}

static int days_before(int year)
{
    int past = year - 1;
    return 365 * past + past / 4 - past / 100 + past / 400;
}

static struct date from_days(int64_t days)
{
    if (days < 1 || days > LAST_DAY)
        fail("a date is out of range");
    struct date date = {(int)(days / 366) + 1, 1, 0};
    while (days_before(date.year + 1) < days)
        date.year++;
    date.day = (int)days - days_before(date.year);
    while (date.day > month_length(date.year, date.month))
        date.day -= month_length(date.year, date.month++);
    return date;
}

static value date_read(value *args)
{
    const struct string *text = args[0].string;
    struct date date;
    int length = 0;
    if (sscanf(text->bytes, "%4d-%2d-%2d%n", &date.year, &date.month, &date.day, &length) != 3
        || length != text->length || date.year < 1 || date.month < 1 || date.month > 12
        || date.day < 1 || date.day > month_length(date.year, date.month))
        fail("'%s' is not a date", text->bytes);
    int days = days_before(date.year) + date.day;
    for (int month = 1; month < date.month; month++)
        days += month_length(date.year, month);
    return integer(days);
}

static void put_part(char letter, const struct date *date, int days)
{
    static const char *const weekdays[] = {"Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"};
    static const char *const months[] = {"Jan", "Feb", "Mar", "Apr", "May", "Jun",
                                         "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"};
    switch (letter) {
    case 'Y':
        put_formatted(integer(date->year), "04");
        break;
    case 'm':
    case 'd':
        put_formatted(integer(letter == 'm' ? date->month : date->day), "02");
        break;
    case 'j':
        put_formatted(integer(days - days_before(date->year)), "03");
        break;
    case 'a':
        put_text(weekdays[days % 7]);
        break;
    case 'b':
        put_text(months[date->month - 1]);
        break;
    default:
        fail("a date's layout may have %%Y, %%m, %%d, %%j, %%a and %%b");
    }
}

static value date_write(value *args)
{
    struct date date = from_days(args[0].integer);
    int start = scratch.length;
    for (const char *c = args[1].type == NIL ? "%Y-%m-%d" : args[1].string->bytes; *c; c++)
        if (*c == '%')
            put_part(*++c, &date, (int)args[0].integer);
        else
            put_char(*c);
    return take_text(start);
}

void open_dates(void)
{
    static const struct native functions[] = {
        {"read", "s", date_read}, {"write", "i|s", date_write}, {0},
    };
    define_module("date", functions);
}
