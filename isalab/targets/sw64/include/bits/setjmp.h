/* Room for $9-$15, $26, $30 and $f2-$f9. */
typedef long jmp_buf[17];
