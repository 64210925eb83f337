/* C from before 1989: implicit int, implicit declarations, and parameters declared apart. */
static count = 3;
double average();
int narrow(char, float);

sum(values, n) register *values; {
    register total = 0;
    while (n--) total += *values++;
    return total;
}

double average(a, b, c) float a; char b; short c; { return (a + b + c) / count; }

int narrow(c, f) char c; float f; { return c + f; }

main() {
    static values[] = {1, 2, 3};
    char copy[8];
    extern later;
    strcpy(copy, "ancient");
    printf("%d %g %d %s\n", sum(values, count), average(1.5f, 257, 2), narrow(1, 2.5), copy);
    printf("%d %d\n", twice(later), (int)strlen(copy));
    finish();
}

twice(n) { return 2 * n; }
void finish() { exit(0); }
int later = 21;
