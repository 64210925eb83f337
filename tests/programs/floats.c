/* Floating types: constants, conversions, and comparisons with NaN. */
#include <math.h>
#include <stdio.h>

static const double folded[] = {1 / 3.0, 1.0f / 3, 0x1.8p-1074, -0.0, 1e308 * 10, (float)16777217};
float tie = 1.00000005960464477539062500001f; /* rounds wrongly by way of a double */
double zero, big = 1e19, negative = -2.75;
unsigned long huge = 0xfffffffffffffbffUL;

float halve(float x) { return x / 2; }

int main(void) {
    for (unsigned i = 0; i < sizeof folded / sizeof *folded; i++) printf("%a\n", folded[i]);
    printf("%a %a %a %a\n", tie, 0x1.000001p0f, 1e-45f, .5e1);
    printf("%d %ld %lu %u %d\n", (int)negative, (long)(negative * 1e15), (unsigned long)big,
           (unsigned)(big / 3e9), (unsigned char)-negative);
    printf("%a %a %a %a\n", (double)huge, (float)huge, (double)(unsigned)huge, (float)(short)huge);
    double nan = zero / zero;
    printf("%d%d%d%d%d%d", nan < 1, nan >= 1, nan == nan, nan != nan, !nan, !(nan > 0));
    if (!(nan <= 0)) puts(" unordered");
    printf("%d %d %d %d\n", !!isnan(nan), !!isinf(1 / zero), !!signbit(-zero), -zero ? 1 : 0);
    float f = 0.1f;
    int i = 7;
    f += 0.2, i *= 1.5, f++;
    printf("%a %d %a %a %zu %zu\n", f, i, halve(3), i / 4 + i / 4.f, sizeof(f * 2), sizeof(f * 2.));
    printf("%g %g\n", __builtin_fabs(negative), __builtin_sqrtf(f * f));
    return 0;
}
