/* Inline assembly of every kind. Both targets print what GCC's build for Loongson does. */
#include <stdio.h>

#ifdef __mips__
#define ADD(d, a, b) "daddu " d "," a "," b "\n\t"
#define SUB(d, a, b) "dsubu " d "," a "," b "\n\t"
#define ADD32(d, a, b) "addu " d "," a "," b "\n\t"
#define FADD(d, a, b) "add.d " d "," a "," b "\n\t"
#define FMULS(d, a, b) "mul.s " d "," a "," b "\n\t"
#define LOAD(d, place) "ld " d "," place "\n\t"
#define STORE(a, place) "sd " a "," place "\n\t"
#define IF_NOT_ZERO(a, label) "bnez " a "," label "\n\t"
#define SET(d, n) "li " d "," n "\n\t"
#define OR_ZERO "%z"
#define LINK "$31"
#define SAVED "$16"
#define FIRST "$4"
#define RESULT "$2"
#define RETURN "jr $31"
#define TEMPORARIES "$2", "$3", "$4", "$5", "$6", "$7", "$8", "$9", "$10", "$11", "$12", "$13"
#else
#define ADD(d, a, b) "addl " a "," b "," d "\n\t"
#define SUB(d, a, b) "subl " a "," b "," d "\n\t"
#define ADD32(d, a, b) "addw " a "," b "," d "\n\t"
#define FADD(d, a, b) "faddd " a "," b "," d "\n\t"
#define FMULS(d, a, b) "fmuls " a "," b "," d "\n\t"
#define LOAD(d, place) "ldl " d "," place "\n\t"
#define STORE(a, place) "stl " a "," place "\n\t"
#define IF_NOT_ZERO(a, label) "bne " a "," label "\n\t"
#define SET(d, n) "ldi " d "," n "($31)\n\t"
#define OR_ZERO "%r"
#define LINK "$26"
#define SAVED "$9"
#define FIRST "$16"
#define RESULT "$0"
#define RETURN "ret"
#define TEMPORARIES "$0", "$1", "$2", "$3", "$4", "$5", "$6", "$7", "$8", "$16", "$17", "$18"
#endif
#define ALONE __attribute__((noinline))

asm(".text\n.globl doubled\ndoubled:\n" ADD(RESULT, FIRST, FIRST) RETURN);
long doubled(long);

static inline long add(long a, long b)
{
    long sum;
    asm(ADD("%0", "%1", "%2") : "=r"(sum) : "r"(a), "rI"(b));
    return sum;
}

/* The output is written before the last input is read. */
ALONE long early(long a, long b)
{
    long t;
    asm(ADD("%[t]", "%[a]", "%[a]") SUB("%[t]", "%[t]", "%[b]") ADD("%[t]", "%[t]", "%[a]")
        : [t] "=&r"(t) : [a] "r"(a), [b] "r"(b));
    return t;
}

/* The second and third outputs are unused, and must not land on the first. */
ALONE long unused_outputs(long a)
{
    long x, y, z;
    asm(ADD("%0", "%3", "%3") SET("%1", "1") SET("%2", "2") : "=r"(x), "=r"(y), "=r"(z) : "r"(a));
    return x;
}

static inline long triangle(long n)
{
    long sum = 0;
    asm("1:" ADD("%0", "%0", "%1") SUB("%1", "%1", "%2") IF_NOT_ZERO("%1", "1b")
        : "+r"(sum), "+r"(n) : "i"(1));
    return sum;
}

static inline long at_least_one(long n)
{
    asm(IF_NOT_ZERO("%0", ".Lskip%=") SET("%0", "1") ".Lskip%=:" : "=r"(n) : "0"(n));
    return n;
}

ALONE long clobbers(long a, long b)
{
    asm volatile(SET(LINK, "0") SET(SAVED, "0") SET(FIRST, "0") SET(RESULT, "0") ADD("%0", "%0", "%1")
                 : "+r"(a) : "r"(b) : LINK, SAVED, TEMPORARIES, "cc");
    return a * b;
}

ALONE long clobbers_on_one_path(long a)
{
    if (a > 5)
        asm volatile(SET(LINK, "0") ::: LINK);
    return a;
}

ALONE long named_registers(long a, long b)
{
    register long first asm(FIRST) = b;
    register long result asm(RESULT);
    asm(SUB(RESULT, FIRST, "%2") : "=r"(result) : "r"(first), "r"(a));
    return result + a;
}

static long counter = 5;
struct pair { long a, b; unsigned bits : 5; };

ALONE long memory(long *p)
{
    long t, local = 3;
    struct pair pair = {1, 2};
    asm(LOAD("%0", "%2") ADD("%0", "%0", "%0") STORE("%0", "%1") : "=&r"(t), "=m"(pair.b) : "m"(local));
    asm(LOAD("%0", "%1") ADD("%0", "%0", "%2") STORE("%0", "%1") : "=&r"(t), "+m"(counter) : "r"(pair.b));
    *p = 1;
    asm volatile(LOAD("%0", "0(%1)") ADD("%0", "%0", "%2") STORE("%0", "0(%1)")
                 : "=&r"(t) : "r"(p), "I"(40) : "memory");
    return *p + 100 * pair.b + 10000 * counter;
}

/* More values than registers, so operands are spilled around assembly with several outputs. */
#define EACH(f) f(a) f(b) f(c) f(d) f(e) f(g) f(h) f(i) f(j) f(k) f(l) f(m) f(n) f(o) f(p) f(q)
#define DECLARE(x) long x##1 = seed++, x##2 = 3 * seed;
#define MIX(x) asm(ADD("%0", "%2", "%3") SUB("%1", "%2", "%3") : "=&r"(x##1), "=r"(x##2) : "r"(x##1), "r"(x##2));
#define SUM(x) seed = 7 * seed + x##1 - x##2;
ALONE unsigned long pressure(unsigned long seed, int turns)
{
    EACH(DECLARE)
    while (turns--) {
        EACH(MIX)
    }
    EACH(SUM)
    return seed;
}

int main(int argc, char **argv)
{
    long total = 0, cell, cells[4] = {0}, *at = cells;
    for (long i = 0; i < 50 + argc; i++)
        total += add(argc, 7) + add(i, total & 3) + triangle(i + 1) + at_least_one(i & 1);
    for (int i = 0; i < 4; i++)
        total += triangle(argc + 2) * at_least_one(i);
    printf("%ld %ld %ld %ld\n", total, doubled(21), early(argc, 9), unused_outputs(argc));
    printf("%ld %ld %ld\n", clobbers(argc + 2, 4), clobbers_on_one_path(argc + 9), total);
    printf("%ld %ld %lu\n", named_registers(argc, 30), memory(&cell), pressure(argc, 3 + argc));

    int wrapped;
    unsigned char low;
    struct pair pair = {0};
    asm(ADD32("%0", "%1", "%2") : "=r"(wrapped) : "r"(0x7fffffff), "r"(argc));
    asm(ADD("%0", OR_ZERO "1", "%2") : "=r"(low) : "rJ"(0), "r"(argc + 40));
    asm(SET("%0", "%1") : "=r"(*at++) : "n"(sizeof cells + 1));
    asm(SET("%0", "%n1") : "=r"(pair.b) : "i"(6));
    asm(ADD("%0", "%0", "%0") : "+r"(at[-1]));
    printf("%d %d %ld %ld %ld\n", wrapped, low, cells[0], at - cells, pair.b);

    double sum = argc, two = 2;
    float square;
    unsigned long bits;
    asm(FADD("%0", "%0", "%1") FADD("%0", "%0", "%1") : "+&f"(sum) : "f"(0.25));
    asm(FMULS("%0", "%1", "%1") : "=f"(square) : "f"(argc + 0.5f));
    asm(ADD("%0", "%1", "0") : "=r"(bits) : "r"(sum));
    asm volatile("" : "+r"(two), "+g"(total) : "g"(&pair) : "memory");
    asm volatile("" : : "r,m"(argc));
    asm("nop");
    printf("%g %g %lx %g\n", sum, square, bits, two);
}
