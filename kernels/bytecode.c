/* An interpreter for a stack machine. One indirect jump, the switch, goes somewhere else each
 * time, which tests the branch target buffer. The program counts Collatz steps. */
#include <stdio.h>
#include <stdlib.h>

enum opcode { PUSH, LOAD, STORE, ADD, MULTIPLY, AND, HALVE, EQUAL, JUMP, JUMP_IF, HALT };
enum variable { NUMBER, STEPS, VARIABLES };
enum label { LOOP = 0, ODD = 12, COUNT = 18, DONE = 23 };

static const struct instruction { enum opcode opcode; int operand; } program[] = {
    [LOOP] = {LOAD, NUMBER}, {PUSH, 1}, {EQUAL}, {JUMP_IF, DONE},
    {LOAD, NUMBER}, {PUSH, 1}, {AND}, {JUMP_IF, ODD},
    {LOAD, NUMBER}, {HALVE}, {STORE, NUMBER}, {JUMP, COUNT},
    [ODD] = {LOAD, NUMBER}, {PUSH, 3}, {MULTIPLY}, {PUSH, 1}, {ADD}, {STORE, NUMBER},
    [COUNT] = {LOAD, STEPS}, {PUSH, 1}, {ADD}, {STORE, STEPS}, {JUMP, LOOP},
    [DONE] = {HALT},
};

static void interpret(const struct instruction *code, long *variables)
{
    long stack[16];
    int depth = 0;
    for (int pc = 0;;) {
        int operand = code[pc].operand;
        switch (code[pc++].opcode) {
        case PUSH: stack[depth++] = operand; break;
        case LOAD: stack[depth++] = variables[operand]; break;
        case STORE: variables[operand] = stack[--depth]; break;
        case ADD: depth--; stack[depth - 1] += stack[depth]; break;
        case MULTIPLY: depth--; stack[depth - 1] *= stack[depth]; break;
        case AND: depth--; stack[depth - 1] &= stack[depth]; break;
        case HALVE: stack[depth - 1] /= 2; break;
        case EQUAL: depth--; stack[depth - 1] = stack[depth - 1] == stack[depth]; break;
        case JUMP: pc = operand; break;
        case JUMP_IF: pc = stack[--depth] ? operand : pc; break;
        case HALT: return;
        }
    }
}

static long collatz_steps(long n)
{
    long steps = 0;
    for (; n != 1; steps++)
        n = n & 1 ? 3 * n + 1 : n / 2;
    return steps;
}

int main(int argc, char **argv)
{
    long limit = 100 * (argc > 1 ? atol(argv[1]) : 1), total = 0;
    for (long n = 1; n <= limit; n++) {
        long variables[VARIABLES] = {[NUMBER] = n};
        interpret(program, variables);
        if (variables[STEPS] != collatz_steps(n))
            return 1;
        total += variables[STEPS];
    }
    printf("%ld steps for the numbers up to %ld\n", total, limit);
    return 0;
}
