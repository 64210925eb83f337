/* Quicksort of random integers. Each comparison is a coin toss, which no predictor can learn. */
#include <stdio.h>
#include <stdlib.h>

enum { N = 5000 };

static int values[N];

static unsigned seed = 1;

static unsigned next_random(void)
{
    seed = seed * 1664525 + 1013904223;
    return seed >> 8;
}

static void quicksort(int *a, int low, int high)
{
    while (low < high) {
        int pivot = a[low + (high - low) / 2], i = low, j = high;
        while (i <= j) {
            while (a[i] < pivot)
                i++;
            while (a[j] > pivot)
                j--;
            if (i <= j) {
                int other = a[i];
                a[i++] = a[j];
                a[j--] = other;
            }
        }
        quicksort(a, low, j);
        low = i;
    }
}

int main(int argc, char **argv)
{
    int rounds = argc > 1 ? atoi(argv[1]) : 1;
    for (int round = 0; round < rounds; round++) {
        long sum = 0;
        for (int i = 0; i < N; i++)
            sum += values[i] = next_random();
        quicksort(values, 0, N - 1);
        for (int i = 0; i < N; i++) {
            if (i > 0 && values[i - 1] > values[i])
                return 1;
            sum -= values[i];
        }
        if (sum != 0)
            return 1;
    }
    printf("least %d, median %d, greatest %d\n", values[0], values[N / 2], values[N - 1]);
    return 0;
}
