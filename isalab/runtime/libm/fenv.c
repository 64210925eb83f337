/* An environment with one rounding mode and no exceptions has nothing to keep. */
#include <fenv.h>

int fegetround(void) { return FE_TONEAREST; }
int fesetround(int mode) { return mode != FE_TONEAREST; }
int feclearexcept(int which) { return which != 0; }
int feraiseexcept(int which) { return which != 0; }
int fetestexcept(int which) { return 0; }
int fegetexceptflag(fexcept_t *flags, int which) { return *flags = 0; }
int fesetexceptflag(const fexcept_t *flags, int which) { return which != 0; }
int fegetenv(fenv_t *saved) { return *saved = 0; }
int feholdexcept(fenv_t *saved) { return *saved = 0; }
int fesetenv(const fenv_t *saved) { return 0; }
int feupdateenv(const fenv_t *saved) { return 0; }
