/* Particles in free fall, stored as structs. A strided routine adds one member to another, so its
 * loads lie in the gaps between its stores. */
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 300, X = 0, Y, SPEED_X, SPEED_Y, PULL_X, PULL_Y, MEMBERS };

__attribute__((noinline)) static void integrate(float *value, const float *rate, float dt, int n)
{
    for (int i = 0; i < n; i++)
        value[i * MEMBERS] += dt * rate[i * MEMBERS];
}

int main(int argc, char **argv)
{
    int steps = 24 * (argc > 1 ? atoi(argv[1]) : 1), wrong = 0;
    float *all = calloc(COUNT * MEMBERS, sizeof *all);
    for (int i = 0; i < COUNT; i++) {
        all[i * MEMBERS + SPEED_X] = i % 16;
        all[i * MEMBERS + PULL_Y] = -8;
    }
    for (int step = 0; step < steps; step++)
        for (int member = SPEED_Y; member >= X; member--)
            integrate(all + member, all + member + 2, 0.5f, COUNT);
    for (int i = 0; i < COUNT; i++) /* the numbers are exact in float */
        wrong += all[i * MEMBERS + X] != 0.5f * steps * (i % 16)
            || all[i * MEMBERS + Y] != -steps * (steps + 1.0f);
    printf("height %.1f, %d wrong\n", all[Y], wrong);
    return wrong != 0;
}
