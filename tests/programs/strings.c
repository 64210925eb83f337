/* Character and string literals, narrow and wide. */
#include <stddef.h>
#include <stdio.h>

#define DUMP(s) do { \
    for (size_t i = 0; i < sizeof s / sizeof *s; i++) printf("%x ", (unsigned)s[i]); \
    printf("(%zu)\n", sizeof *s); } while (0)

wchar_t wide[] = L"π≈" "3";
unsigned short sixteen[4] = u"😀";

int main(void) {
    DUMP("\a\b\f\n\r\t\v\\\'\"\?\e");
    DUMP("\1" "23\1234\x41" "B\xff");
    DUMP("é\u00e9\U0001F600");
    DUMP(u8"é");
    DUMP(U"é😀");
    DUMP(wide);
    DUMP(sixteen);
    DUMP("spli\
ced /* not a comment */ // nor this");
    int größe = '\0' + '"' + '\'' + L'é' + u'π' + '\xe9';
    printf("%d %x\n", größe, 'ab');
    return 0;
}
