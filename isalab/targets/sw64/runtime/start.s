# What C cannot say on SW64: the entry point, system calls, setjmp and longjmp.

# The program is one static image, so gp is set once, here, and never changes.
        .section .text._start,"ax",@progbits
        .align   2
        .globl   _start
        .type    _start,@function
_start:
        br       $29,1f                 # $29 = the address of the next instruction
1:      ldgp     $29,0($29)
        bis      $31,$30,$16            # argc, argv and the environment are on the stack
        bsr      $26,__start_main
        .size    _start,.-_start

# long __syscall(number, a, b, c, d, e, f): a failure returns minus the error number.
        .section .text.__syscall,"ax",@progbits
        .align   2
        .globl   __syscall
        .type    __syscall,@function
__syscall:
        bis      $31,$16,$0
        bis      $31,$17,$16
        bis      $31,$18,$17
        bis      $31,$19,$18
        bis      $31,$20,$19
        bis      $31,$21,$20
        ldl      $21,0($30)             # the seventh argument came on the stack
        sys_call 0x83
        subl     $31,$0,$1
        selne    $19,$1,$0,$0           # $19 says whether it failed
        ret      $31,($26),1
        .size    __syscall,.-__syscall

# Records the registers that a call must preserve, and where to return to.
        .section .text.setjmp,"ax",@progbits
        .align   2
        .globl   setjmp
        .type    setjmp,@function
setjmp:
        stl      $9,0($16)
        stl      $10,8($16)
        stl      $11,16($16)
        stl      $12,24($16)
        stl      $13,32($16)
        stl      $14,40($16)
        stl      $15,48($16)
        stl      $26,56($16)
        stl      $30,64($16)
        fstd     $f2,72($16)
        fstd     $f3,80($16)
        fstd     $f4,88($16)
        fstd     $f5,96($16)
        fstd     $f6,104($16)
        fstd     $f7,112($16)
        fstd     $f8,120($16)
        fstd     $f9,128($16)
        bis      $31,$31,$0
        ret      $31,($26),1
        .size    setjmp,.-setjmp

# Returns from that setjmp once more, with the value given, or 1 in place of 0.
        .section .text.longjmp,"ax",@progbits
        .align   2
        .globl   longjmp
        .type    longjmp,@function
longjmp:
        ldl      $9,0($16)
        ldl      $10,8($16)
        ldl      $11,16($16)
        ldl      $12,24($16)
        ldl      $13,32($16)
        ldl      $14,40($16)
        ldl      $15,48($16)
        ldl      $26,56($16)
        ldl      $30,64($16)
        fldd     $f2,72($16)
        fldd     $f3,80($16)
        fldd     $f4,88($16)
        fldd     $f5,96($16)
        fldd     $f6,104($16)
        fldd     $f7,112($16)
        fldd     $f8,120($16)
        fldd     $f9,128($16)
        seleq    $17,1,$17,$0
        ret      $31,($26),1
        .size    longjmp,.-longjmp
