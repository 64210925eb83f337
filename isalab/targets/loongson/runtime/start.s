# What C cannot say on Loongson: the entry point, system calls, setjmp and longjmp.
# The instruction after a jump is in its delay slot, and runs before the jump takes effect.

        .set     noreorder

        .section .text._start,"ax",@progbits
        .align   2
        .globl   _start
        .type    _start,@function
_start:
        jal      __start_main
        move     $4,$29                 # argc, argv and the environment are on the stack
        .size    _start,.-_start

# long __syscall(number, a, b, c, d, e, f): a failure returns minus the error number.
        .section .text.__syscall,"ax",@progbits
        .align   2
        .globl   __syscall
        .type    __syscall,@function
__syscall:
        move     $2,$4
        move     $4,$5
        move     $5,$6
        move     $6,$7
        move     $7,$8
        move     $8,$9
        move     $9,$10
        syscall
        dsubu    $3,$0,$2
        jr       $31
        movn     $2,$3,$7               # $7 says whether it failed
        .size    __syscall,.-__syscall

# Records the registers that a call must preserve, and where to return to.
        .section .text.setjmp,"ax",@progbits
        .align   2
        .globl   setjmp
        .type    setjmp,@function
setjmp:
        sd       $16,0($4)
        sd       $17,8($4)
        sd       $18,16($4)
        sd       $19,24($4)
        sd       $20,32($4)
        sd       $21,40($4)
        sd       $22,48($4)
        sd       $23,56($4)
        sd       $28,64($4)
        sd       $29,72($4)
        sd       $30,80($4)
        sd       $31,88($4)
        sdc1     $f24,96($4)
        sdc1     $f25,104($4)
        sdc1     $f26,112($4)
        sdc1     $f27,120($4)
        sdc1     $f28,128($4)
        sdc1     $f29,136($4)
        sdc1     $f30,144($4)
        sdc1     $f31,152($4)
        jr       $31
        move     $2,$0
        .size    setjmp,.-setjmp

# Returns from that setjmp once more, with the value given, or 1 in place of 0.
        .section .text.longjmp,"ax",@progbits
        .align   2
        .globl   longjmp
        .type    longjmp,@function
longjmp:
        ld       $16,0($4)
        ld       $17,8($4)
        ld       $18,16($4)
        ld       $19,24($4)
        ld       $20,32($4)
        ld       $21,40($4)
        ld       $22,48($4)
        ld       $23,56($4)
        ld       $28,64($4)
        ld       $29,72($4)
        ld       $30,80($4)
        ld       $31,88($4)
        ldc1     $f24,96($4)
        ldc1     $f25,104($4)
        ldc1     $f26,112($4)
        ldc1     $f27,120($4)
        ldc1     $f28,128($4)
        ldc1     $f29,136($4)
        ldc1     $f30,144($4)
        ldc1     $f31,152($4)
        addiu    $2,$0,1
        jr       $31
        movn     $2,$5,$5
        .size    longjmp,.-longjmp
