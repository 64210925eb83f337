/* Room for $16-$23, $28-$31 and $f24-$f31. */
typedef long jmp_buf[20];
