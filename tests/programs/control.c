/* Control flow: short circuits, loops, switches and jumps. */
#include <stdio.h>

static int say(int n) { printf("<%d>", n); return n; }

static const char *classify(long n) {
    switch (n) {
    default: return "other";
    case -1: case 1: return "unit";
    case 2 ... 9: return "digit";
    case 1000 ... 5000000000: return "large";
    case -9000000000 ... -1000: return "very negative";
    }
}

static void copy(char *to, const char *from, int count) {
    int rounds = (count + 2) / 3;
    switch (count % 3) {
    case 0: do { *to++ = *from++;
    case 2:      *to++ = *from++;
    case 1:      *to++ = *from++;
            } while (--rounds);
    }
}

int main(void) {
    int r = say(0) && say(1);
    r += say(2) || say(3);
    r += !(say(4) && (say(0) || say(5)));
    say(0) ? (void)say(6) : (void)say(7);
    r = (say(8), r) ? say(0) ? 1 : 2 : 3;
    printf(" %d\n", r);
    long samples[] = {-1, 0, 9, 10, 999, 1000, 5000000000, 5000000001, -1000};
    for (int i = 0; i < 9; i++) printf("%s, ", classify(samples[i]));
    char buffer[9] = "";
    copy(buffer, "abcdefgh", 7);
    puts(buffer);
    for (unsigned char c = 253; c != 3; c++) {
        switch (c) {
            int skipped;
        case 254: continue;
        case 255: skipped = 5; say(skipped); /* fall through */
        case 0: switch (r) { case 2: break; default: say(-1); } break;
        }
        say(c);
    }
    int n = 0;
    do { if (++n == 2) continue; say(n); } while (n < 2);
    goto inside;
    while (n < 6) {
        say(-n);
    inside:
        n += 2;
    }
    for (;;) for (;;) if (n++ > 7) goto done; else if (0) break;
done:
    printf(" %d\n", n);
}
