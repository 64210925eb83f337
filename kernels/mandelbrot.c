/* The Mandelbrot set. The inner loop touches no memory: its speed is the latency of a chain of
 * floating-point operations, and the branch that leaves it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WIDTH = 64, HALF = 10, HEIGHT = 2 * HALF + 1 };

static int escape_time(double x, double y, int limit)
{
    double re = 0, im = 0;
    int n = 0;
    for (; n < limit && re * re + im * im <= 4; n++) {
        double next = re * re - im * im + x;
        im = 2 * re * im + y;
        re = next;
    }
    return n;
}

int main(int argc, char **argv)
{
    static char picture[HEIGHT][WIDTH + 1];
    int limit = 150 * (argc > 1 ? atoi(argv[1]) : 1);
    long iterations = 0;
    for (int row = 0; row < HEIGHT; row++)
        for (int column = 0; column < WIDTH; column++) {
            int n = escape_time(column * 0.04 - 2, (row - HALF) * 0.1, limit);
            picture[row][column] = n == limit ? '#' : n > 8 ? '+' : '.';
            iterations += n;
        }
    for (int row = 0; row <= HALF; row += 2)
        puts(picture[row]);
    printf("%ld iterations\n", iterations);

    /* The set is its own mirror image, and holds the real axis from -2 to 1/4. */
    for (int row = 0; row < HALF; row++)
        if (strcmp(picture[row], picture[HEIGHT - 1 - row]) != 0)
            return 1;
    return strspn(picture[HALF], "#") != 57;
}
