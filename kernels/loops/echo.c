/* Echoes added to a sound, and taken out again, in place. With a short delay, a sample depends on
 * one that was just written. */
#include <stdio.h>
#include <stdlib.h>

enum { SAMPLES = 3000, DELAYS = 6 };

__attribute__((noinline)) static void mix(int *out, const int *dry, const int *wet, int n)
{
    for (int i = 0; i < n; i++)
        out[i] = dry[i] + wet[i] / 2;
}

__attribute__((noinline)) static void unmix(int *out, const int *mixed, const int *wet, int n)
{
    for (int i = n - 1; i >= 0; i--)
        out[i] = mixed[i] - wet[i] / 2;
}

static int tone(int i)
{
    return abs(i * 37 % 2000 - 1000) - 500;
}

int main(int argc, char **argv)
{
    static const int delays[DELAYS] = {1, 2, 11, 113, 441, 1103};
    int rounds = argc > 1 ? atoi(argv[1]) : 1, *sound = malloc(SAMPLES * sizeof *sound), wrong = 0;
    for (int i = 0; i < SAMPLES; i++)
        sound[i] = tone(i);
    for (int round = 0; round < rounds; round++) {
        for (int k = 0; k < DELAYS; k++)
            mix(sound + delays[k], sound + delays[k], sound, SAMPLES - delays[k]);
        printf("last sample %d\n", sound[SAMPLES - 1]);
        for (int k = DELAYS - 1; k >= 0; k--)
            unmix(sound + delays[k], sound + delays[k], sound, SAMPLES - delays[k]);
    }
    for (int i = 0; i < SAMPLES; i++)
        wrong += sound[i] != tone(i);
    return wrong != 0;
}
