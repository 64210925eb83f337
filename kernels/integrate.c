/* Adaptive Simpson's rule: recursion, calls through a pointer, and floating-point values that
 * must survive those calls. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef double function(double);

static long evaluations;

static double witch(double x) { return 4 / (1 + x * x); }
static double circle(double x) { return 4 * sqrt(1 - x * x); }

static double dalzell(double x)
{
    double square = x * (1 - x) * x * (1 - x);
    return 22.0 / 7 - square * square / (1 + x * x);
}

/* The integral from a to b, given f at both ends and in the middle. */
static double refine(function *f, double a, double b, double fa, double fm, double fb,
                     double tolerance)
{
    double m = (a + b) / 2, left = f((a + m) / 2), right = f((m + b) / 2);
    double coarse = (b - a) / 6 * (fa + 4 * fm + fb);
    double fine = (b - a) / 12 * (fa + 4 * left + 2 * fm + 4 * right + fb);
    evaluations += 2;
    if (fabs(fine - coarse) <= 15 * tolerance || b - a < 1e-9)
        return fine + (fine - coarse) / 15;
    return refine(f, a, m, fa, left, fm, tolerance / 2)
         + refine(f, m, b, fm, right, fb, tolerance / 2);
}

int main(int argc, char **argv)
{
    static function *const functions[] = {witch, circle, dalzell}; /* each has the area pi */
    int rounds = 2 * (argc > 1 ? atoi(argv[1]) : 1);
    for (int i = 0; i < 3; i++) {
        function *f = functions[i];
        double area = 0;
        evaluations = 0;
        for (int round = 0; round < rounds; round++)
            area = refine(f, 0, 1, f(0), f(0.5), f(1), 1e-12);
        printf("%.13f after %ld evaluations\n", area, evaluations);
        if (!(fabs(area - 3.141592653589793) < 1e-10))
            return 1;
    }
    return 0;
}
