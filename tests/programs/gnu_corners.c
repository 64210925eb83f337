/* An enum that is used ahead of its constants, and a range that is given a struct. */
#include <stdio.h>

typedef const enum wide fixed;
typedef volatile enum narrow shared;
enum wide { BELOW = -1, FAR = 1L << 40 };
enum __attribute__((packed)) narrow { ONE = 1 };
static fixed far = FAR;

struct ticket { int number; };
static int issued;

static struct ticket next(void) { return (struct ticket){++issued}; }

int main(void) {
    struct ticket tickets[4] = {[0 ... 3] = next()};
    printf("%d %d %d\n", issued, tickets[0].number, tickets[3].number);
    printf("%zu %zu %ld\n", sizeof(fixed), sizeof(shared), (long)far);
    return 0;
}
