/* Integers of any size. Arguments and results are ordinary integers whenever they fit. */
#include "script.h"

enum { MAX_LIMBS = 1 << 16 };

static struct big *new_big(int sign, int count)
{
    if (count > MAX_LIMBS)
        fail("a number is too large");
    struct big *big = new_object(BIG, sizeof *big + (size_t)count * sizeof(uint32_t));
    big->sign = sign;
    big->count = count;
    return big;
}

static struct big *trim(struct big *big)
{
    while (big->count && !big->limbs[big->count - 1])
        big->count--;
    return big;
}

static const struct big *widen(value whole)
{
    if (whole.type == BIG)
        return whole.big;
    uint64_t size = whole.integer < 0 ? -(uint64_t)whole.integer : (uint64_t)whole.integer;
    struct big *big = new_big(whole.integer < 0 ? -1 : 1, 2);
    big->limbs[0] = (uint32_t)size;
    big->limbs[1] = (uint32_t)(size >> 32);
    return trim(big);
}

static uint32_t limb(const struct big *big, int i)
{
    return i < big->count ? big->limbs[i] : 0;
}

static value narrow(struct big *big)
{
    uint64_t size = (uint64_t)limb(big, 1) << 32 | limb(big, 0);
    if (trim(big)->count > 2 || size > (uint64_t)INT64_MAX + (big->sign < 0))
        return object(big);
    return integer((int64_t)(big->sign < 0 ? -size : size));
}

int big_sign(value a)
{
    return a.type == BIG ? a.big->sign : (a.integer > 0) - (a.integer < 0);
}

double big_to_real(const struct big *big)
{
    double sum = 0;
    for (int i = big->count - 1; i >= 0; i--)
        sum = sum * 0x1p32 + big->limbs[i];
    return big->sign * sum;
}

static bool is_smaller(const struct big *a, const struct big *b)
{
    if (a->count != b->count)
        return a->count < b->count;
    for (int i = a->count - 1; i >= 0; i--)
        if (a->limbs[i] != b->limbs[i])
            return a->limbs[i] < b->limbs[i];
    return false;
}

value big_add(value left, value right, int sign_of_b)
{
    const struct big *a = widen(left), *b = widen(right);
    int sign = a->sign, direction = a->sign * b->sign * sign_of_b;
    if (is_smaller(a, b)) {
        const struct big *larger = b;
        sign = b->sign * sign_of_b;
        b = a;
        a = larger;
    }
    struct big *sum = new_big(sign, a->count + 1);
    int64_t carry = 0;
    for (int i = 0; i < sum->count; i++) {
        carry += limb(a, i) + direction * (int64_t)limb(b, i);
        sum->limbs[i] = (uint32_t)carry;
        carry >>= 32;
    }
    return narrow(sum);
}

value big_multiply(value left, value right)
{
    const struct big *a = widen(left), *b = widen(right);
    struct big *product = new_big(a->sign * b->sign, a->count + b->count);
    for (int i = 0; i < a->count; i++) {
        uint64_t carry = 0;
        for (int j = 0; j < b->count; j++) {
            carry += (uint64_t)a->limbs[i] * b->limbs[j] + product->limbs[i + j];
            product->limbs[i + j] = (uint32_t)carry;
            carry >>= 32;
        }
        product->limbs[i + b->count] = (uint32_t)carry;
    }
    return narrow(product);
}

/* A copy times a small factor, with one more limb. */
static struct big *scaled(const struct big *big, uint32_t factor)
{
    struct big *result = new_big(big->sign, big->count + 1);
    uint64_t carry = 0;
    for (int i = 0; i < result->count; i++) {
        carry += (uint64_t)limb(big, i) * factor;
        result->limbs[i] = (uint32_t)carry;
        carry >>= 32;
    }
    return result;
}

static uint32_t divide_in_place(struct big *big, uint32_t divisor)
{
    uint64_t rest = 0;
    for (int i = big->count - 1; i >= 0; i--) {
        rest = rest << 32 | big->limbs[i];
        big->limbs[i] = (uint32_t)(rest / divisor);
        rest %= divisor;
    }
    trim(big);
    return (uint32_t)rest;
}

/* Takes the divisor from a window of the dividend as often as it goes. The guess from the leading
 * limbs is at most two too large, as the divisor's top bit is set. */
static uint32_t reduce(uint32_t *window, const struct big *divisor)
{
    int n = divisor->count;
    uint64_t guess = ((uint64_t)window[n] << 32 | window[n - 1]) / divisor->limbs[n - 1];
    uint64_t carry = 0;
    int64_t borrow = 0;
    if (guess > UINT32_MAX)
        guess = UINT32_MAX;
    for (int i = 0; i <= n; i++) {
        carry += guess * limb(divisor, i);
        borrow += (int64_t)window[i] - (uint32_t)carry;
        window[i] = (uint32_t)borrow;
        carry >>= 32;
        borrow >>= 32;
    }
    for (; borrow < 0; guess--, borrow += (int64_t)carry) {
        carry = 0;
        for (int i = 0; i <= n; i++) {
            carry += (uint64_t)window[i] + limb(divisor, i);
            window[i] = (uint32_t)carry;
            carry >>= 32;
        }
    }
    return (uint32_t)guess;
}

/* Rounds down, so the remainder has the divisor's sign. */
value big_divide(value left, value right, value *remainder)
{
    const struct big *a = widen(left), *b = widen(right);
    uint32_t factor = 1;
    while (b->limbs[b->count - 1] * factor < 1u << 31)
        factor *= 2;
    struct big *rest = scaled(a, factor), *divisor = trim(scaled(b, factor));
    int places = a->count < b->count ? 0 : a->count - b->count + 1;
    struct big *quotient = new_big(a->sign * b->sign, places);
    for (int i = places - 1; i >= 0; i--)
        quotient->limbs[i] = reduce(rest->limbs + i, divisor);
    divide_in_place(rest, factor);
    *remainder = narrow(rest);
    if (a->sign == b->sign || !rest->count)
        return narrow(quotient);
    *remainder = big_add(*remainder, right, 1);
    return big_add(narrow(quotient), integer(1), -1);
}

void put_whole(value whole, int base)
{
    static const char digits[] = "0123456789abcdefghijklmnopqrstuvwxyz";
    if (big_sign(whole) < 0)
        put_char('-');
    int start = scratch.length;
    uint64_t size = (uint64_t)whole.integer;
    if (whole.type == BIG) {
        struct big *rest = trim(scaled(whole.big, 1));
        uint32_t chunk = (uint32_t)base;
        while (chunk <= UINT32_MAX / base)
            chunk *= base;
        for (size = divide_in_place(rest, chunk); rest->count; size = divide_in_place(rest, chunk))
            for (uint32_t left = chunk; left > 1; left /= base, size /= base)
                put_char(digits[size % base]);
    } else if (whole.integer < 0) {
        size = -size;
    }
    do
        put_char(digits[size % base]);
    while (size /= base);
    for (char *low = scratch.bytes + start, *high = scratch.bytes + scratch.length; low < --high;) {
        char digit = *low;
        *low++ = *high;
        *high = digit;
    }
}
