/* The floating-point environment: rounding is to nearest, and no exception is recorded. */
#ifndef _FENV_H
#define _FENV_H
typedef int fenv_t, fexcept_t;
#define FE_TONEAREST 0
#define FE_ALL_EXCEPT 0
#define FE_DFL_ENV ((const fenv_t *)-1)
int fegetround(void), fesetround(int), feclearexcept(int), feraiseexcept(int), fetestexcept(int),
    fegetexceptflag(fexcept_t *, int), fesetexceptflag(const fexcept_t *, int), fegetenv(fenv_t *),
    feholdexcept(fenv_t *), fesetenv(const fenv_t *), feupdateenv(const fenv_t *);
#endif
