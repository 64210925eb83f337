/* Planets under gravity, by leapfrog steps. Each pair costs a square root and a division, which
 * are slow and not pipelined. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { BODIES = 8 };

static struct body { double mass, position[3], velocity[3]; } bodies[BODIES];

static double squared(const double *v) { return v[0] * v[0] + v[1] * v[1] + v[2] * v[2]; }

static double separation(const struct body *a, const struct body *b, double *offset)
{
    for (int k = 0; k < 3; k++)
        offset[k] = b->position[k] - a->position[k];
    return sqrt(squared(offset));
}

static void drift(double time)
{
    for (int i = 0; i < BODIES; i++)
        for (int k = 0; k < 3; k++)
            bodies[i].position[k] += time * bodies[i].velocity[k];
}

static void kick(double time)
{
    for (struct body *a = bodies; a < bodies + BODIES; a++)
        for (struct body *b = bodies; b < a; b++) {
            double offset[3], r = separation(a, b, offset), pull = time / (r * r * r);
            for (int k = 0; k < 3; k++) {
                a->velocity[k] += offset[k] * pull * b->mass;
                b->velocity[k] -= offset[k] * pull * a->mass;
            }
        }
}

static double energy(void)
{
    double total = 0, offset[3];
    for (struct body *a = bodies; a < bodies + BODIES; a++) {
        total += a->mass * squared(a->velocity) / 2;
        for (struct body *b = bodies; b < a; b++)
            total -= a->mass * b->mass / separation(a, b, offset);
    }
    return total;
}

int main(int argc, char **argv)
{
    long steps = 300 * (argc > 1 ? atol(argv[1]) : 1);
    double radius = 1;
    bodies[0].mass = 1;
    for (int i = 1; i < BODIES; i++, radius *= -1.6) { /* circular orbits, on alternate sides */
        double speed = sqrt(fabs(radius)) / radius;
        bodies[i] = (struct body){1e-5 * i, {radius, 0, 0.01 * i}, {0, speed, 0}};
    }
    double before = energy();
    for (long step = 0; step < steps; step++) {
        drift(0.005);
        kick(0.01);
        drift(0.005);
    }
    printf("energy %.12e, then %.12e\n", before, energy());
    printf("first planet at %.9f %.9f\n", bodies[1].position[0], bodies[1].position[1]);
    return !(fabs(energy() / before - 1) < 1e-6);
}
