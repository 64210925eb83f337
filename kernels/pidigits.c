/* Digits of pi by Machin's formula, in long arithmetic. It is nearly all division by a variable:
 * a routine on SW64, and on Loongson an instruction with or without HI and LO. */
#include <stdio.h>
#include <stdlib.h>

enum { GROUPS = 80, BASE = 10000 }; /* the whole part, then four digits a group */

static int pi[GROUPS], power[GROUPS], term[GROUPS];

/* Returns whether the quotient is not zero. */
static int divide(int *quotient, const int *dividend, int divisor)
{
    int rest = 0, any = 0;
    for (int i = 0; i < GROUPS; i++) {
        int part = rest * BASE + dividend[i];
        quotient[i] = part / divisor;
        rest = part % divisor;
        any |= quotient[i];
    }
    return any;
}

static void accumulate(int sign)
{
    int carry = 0;
    for (int i = GROUPS - 1; i >= 0; i--) {
        int sum = pi[i] + sign * term[i] + carry;
        carry = sum >= BASE ? 1 : sum < 0 ? -1 : 0;
        pi[i] = sum - carry * BASE;
    }
}

/* Adds sign * factor * atan(1 / x), where atan(t) = t - t**3 / 3 + t**5 / 5 - ... */
static void add_arctangent(int sign, int factor, int x)
{
    for (int i = 0; i < GROUPS; i++)
        power[i] = i ? 0 : factor * x;
    for (int n = 1; divide(power, power, x * x); n += 2, sign = -sign) {
        divide(term, power, n);
        accumulate(sign);
    }
}

int main(int argc, char **argv)
{
    int rounds = argc > 1 ? atoi(argv[1]) : 1;
    for (int round = 0; round < rounds; round++) {
        for (int i = 0; i < GROUPS; i++)
            pi[i] = 0;
        add_arctangent(1, 16, 5);
        add_arctangent(-1, 4, 239);
    }
    printf("%d.", pi[0]);
    for (int i = 1; i <= 75; i++)
        printf(i % 15 ? "%04d" : "%04d\n", pi[i]);
    return pi[0] != 3 || pi[1] != 1415 || pi[25] != 679 || pi[75] != 1273;
}
