/* What interpreters and old benchmarks do: threaded code, barriers, puns, their own declarations. */
int printf();

static int interpret(const char *code)
{
    static const void *const table[] = {&&add, &&twice, &&stop};
    static const int distances[] = {0, &&twice - &&add};
    int total = 0;
    goto *table[*code++ - '0'];
add:
    total += 3;
    goto *table[*code++ - '0'];
twice:
    total *= 2;
    goto *table[*code++ - '0'];
stop:
    if (total < 100) {
        code = "2";
        goto *(&&add + distances[1]);
    }
    return total;
}

__attribute__((noinline)) static float inverse_root(float y)
{
    float half = y / 2;
    long i = *(int *)&y;
    i = 0x5f3759df - (i >> 1);
    y = *(float *)&i;
    return y * (1.5f - half * y * y);
}

int main(void)
{
    int kept = 5;
    double x = 1, nan = __builtin_nan("");
    __asm__ volatile("" : "+r"(kept) : "g"(&x), "r"(kept + 1) : "memory");
    printf("%d %f %d\n", interpret("00102"), inverse_root(4), kept);
    printf("%d %d %d %d\n", __builtin_isless(x, 2.0), __builtin_isgreaterequal(x, nan),
           __builtin_isunordered(x, nan), __builtin_isunordered(x, x));
#if __has_attribute(__noinline__) && __has_builtin(__builtin_expect) && !__has_builtin(absent)
    printf("features\n");
#endif
    return 0;
}
