/* Two virtual pages on one physical page. The loop reads through one and writes through the other,
 * so its addresses are far apart, yet each trip reads what the trip before it wrote. A check on
 * whole addresses lets the loads go first, and the count comes out wrong. */
#define _GNU_SOURCE
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum { COUNT = 12 };

__attribute__((noinline)) static void add_one(int *to, const int *from, int n)
{
    for (int i = 0; i < n; i++)
        to[i] = from[i] + 1;
}

int main(void)
{
    int size = getpagesize(), page = memfd_create("page", 0), wrong = 0;
    if (page < 0 || ftruncate(page, size))
        return 2;
    int *one = mmap(0, size, PROT_READ | PROT_WRITE, MAP_SHARED, page, 0);
    int *two = mmap(0, size, PROT_READ | PROT_WRITE, MAP_SHARED, page, 0);
    if (one == MAP_FAILED || two == MAP_FAILED)
        return 2;
    add_one(two + 1, one, COUNT);
    for (int i = 1; i <= COUNT; i++) {
        printf("%d ", one[i]);
        wrong += one[i] != i;
    }
    puts(wrong ? "(wrong)" : "(right)");
    return wrong != 0;
}
