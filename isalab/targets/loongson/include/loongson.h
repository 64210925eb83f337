/* The older name of this header. */
#include <loongson-mmiintrin.h>
