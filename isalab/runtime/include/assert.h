/* Assertions. There is no include guard: each inclusion looks at NDEBUG afresh. */
#undef assert
#ifdef NDEBUG
#define assert(test) ((void)0)
#else
_Noreturn void __assert_fail(const char *, const char *, int, const char *);
#define assert(test) ((test) ? (void)0 : __assert_fail(#test, __FILE__, __LINE__, __func__))
#endif
#define static_assert _Static_assert
