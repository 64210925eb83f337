# Integer division, for which the core has no instruction.
#
# The dividend is in $24, the divisor in $25, the result in $27 and the return address in $23.
# Only those and $28 may change, so the compiler need not treat a division as a call.
#
# The work is done by the floating-point divider. A dividend below 2**53 converts exactly, and
# its quotient is never so near the next integer that rounding reaches it: truncating is exact.
# That sequence is written out in four routines, as calling it would slow every division.

        .section .text.__divw,"ax",@progbits
        .align   2
        .globl   __divw
        .type    __divw,@function
__divw:
        beq      $25,__divide_by_zero
        ldi      $30,-32($30)
        fstd     $f10,0($30)
        fstd     $f11,8($30)
        fstd     $f12,16($30)
        ifmovd   $24,$f10
        fcvtld   $f10,$f11
        ifmovd   $25,$f10
        fcvtld   $f10,$f12
        fdivd    $f11,$f12,$f10
        fcvtdl_z $f10,$f11
        fimovd   $f11,$27
        fldd     $f10,0($30)
        fldd     $f11,8($30)
        fldd     $f12,16($30)
        ldi      $30,32($30)
        addw     $27,0,$27
        ret      $31,($23),1
        .size    __divw,.-__divw

        .section .text.__remw,"ax",@progbits
        .align   2
        .globl   __remw
        .type    __remw,@function
__remw:
        beq      $25,__divide_by_zero
        ldi      $30,-32($30)
        fstd     $f10,0($30)
        fstd     $f11,8($30)
        fstd     $f12,16($30)
        ifmovd   $24,$f10
        fcvtld   $f10,$f11
        ifmovd   $25,$f10
        fcvtld   $f10,$f12
        fdivd    $f11,$f12,$f10
        fcvtdl_z $f10,$f11
        fimovd   $f11,$27
        fldd     $f10,0($30)
        fldd     $f11,8($30)
        fldd     $f12,16($30)
        ldi      $30,32($30)
        mulw     $27,$25,$27
        subw     $24,$27,$27
        ret      $31,($23),1
        .size    __remw,.-__remw

# Unsigned operands arrive sign-extended. With the top half cleared, they divide as they are.
        .section .text.__divwu,"ax",@progbits
        .align   2
        .globl   __divwu
        .type    __divwu,@function
__divwu:
        zapnot   $24,15,$24
        zapnot   $25,15,$25
        br       $31,__divw
        .size    __divwu,.-__divwu

        .section .text.__remwu,"ax",@progbits
        .align   2
        .globl   __remwu
        .type    __remwu,@function
__remwu:
        zapnot   $24,15,$24
        zapnot   $25,15,$25
        br       $31,__remw
        .size    __remwu,.-__remwu

# A small dividend leaves $24 and $25 as they were, which __divlu relies on.
# A large one is divided without its sign.
        .section .text.__divl,"ax",@progbits
        .align   2
        .globl   __divl
        .type    __divl,@function
__divl:
        beq      $25,__divide_by_zero
        sra      $24,52,$28
        addl     $28,1,$28
        cmpule   $28,1,$28              # is the dividend within 2**52 of zero?
        beq      $28,1f
        ldi      $30,-32($30)
        fstd     $f10,0($30)
        fstd     $f11,8($30)
        fstd     $f12,16($30)
        ifmovd   $24,$f10
        fcvtld   $f10,$f11
        ifmovd   $25,$f10
        fcvtld   $f10,$f12
        fdivd    $f11,$f12,$f10
        fcvtdl_z $f10,$f11
        fimovd   $f11,$27
        fldd     $f10,0($30)
        fldd     $f11,8($30)
        fldd     $f12,16($30)
        ldi      $30,32($30)
        ret      $31,($23),1
1:      ldi      $30,-16($30)
        stl      $23,0($30)
        xor      $24,$25,$28
        stl      $28,8($30)             # has the sign of the quotient
        subl     $31,$24,$28
        sellt    $24,$28,$24,$24
        subl     $31,$25,$28
        sellt    $25,$28,$25,$25
        bsr      $23,__divlu
        ldl      $25,8($30)
        subl     $31,$27,$28
        sellt    $25,$28,$27,$27
        ldl      $23,0($30)
        ldi      $30,16($30)
        ret      $31,($23),1
        .size    __divl,.-__divl

        .section .text.__reml,"ax",@progbits
        .align   2
        .globl   __reml
        .type    __reml,@function
__reml:
        beq      $25,__divide_by_zero
        sra      $24,52,$28
        addl     $28,1,$28
        cmpule   $28,1,$28              # is the dividend within 2**52 of zero?
        beq      $28,1f
        ldi      $30,-32($30)
        fstd     $f10,0($30)
        fstd     $f11,8($30)
        fstd     $f12,16($30)
        ifmovd   $24,$f10
        fcvtld   $f10,$f11
        ifmovd   $25,$f10
        fcvtld   $f10,$f12
        fdivd    $f11,$f12,$f10
        fcvtdl_z $f10,$f11
        fimovd   $f11,$27
        fldd     $f10,0($30)
        fldd     $f11,8($30)
        fldd     $f12,16($30)
        ldi      $30,32($30)
        mull     $27,$25,$27
        subl     $24,$27,$27
        ret      $31,($23),1
1:      ldi      $30,-16($30)
        stl      $23,0($30)
        stl      $24,8($30)             # has the sign of the remainder
        subl     $31,$24,$28
        sellt    $24,$28,$24,$24
        subl     $31,$25,$28
        sellt    $25,$28,$25,$25
        bsr      $23,__divlu
        ldl      $25,8($30)
        subl     $31,$24,$28
        sellt    $25,$28,$24,$27
        ldl      $23,0($30)
        ldi      $30,16($30)
        ret      $31,($23),1
        .size    __reml,.-__reml

# An operand of 2**52 or more is divided in pieces. That also leaves the remainder in $24.
        .section .text.__divlu,"ax",@progbits
        .align   2
        .globl   __divlu
        .type    __divlu,@function
__divlu:
        bis      $24,$25,$28
        srl      $28,52,$28
        beq      $28,__divl
        beq      $25,__divide_by_zero
        ldi      $30,-32($30)
        stl      $23,0($30)
        stl      $24,8($30)
        srl      $24,12,$24
        srl      $25,40,$28
        bne      $28,1f
        # A divisor below 2**40: long division, of the top 52 bits and then of what they leave.
        bsr      $23,__divl
        sll      $27,12,$27
        stl      $27,16($30)
        mull     $27,$25,$28
        ldl      $24,8($30)
        subl     $24,$28,$24
        bsr      $23,__divl
        mull     $27,$25,$28
        subl     $24,$28,$24
        ldl      $28,16($30)
        br       $31,2f
        # A larger one: the top bits alone, with the divisor rounded up, fall short by at most 1.
1:      stl      $25,16($30)
        srl      $25,12,$25
        addl     $25,1,$25
        bsr      $23,__divl
        ldl      $24,8($30)
        ldl      $25,16($30)
        mull     $27,$25,$28
        subl     $24,$28,$24
        cmpule   $25,$24,$28
        subl     $24,$25,$25
        selne    $28,$25,$24,$24
2:      addl     $27,$28,$27
        ldl      $23,0($30)
        ldi      $30,32($30)
        ret      $31,($23),1
        .size    __divlu,.-__divlu

        .section .text.__remlu,"ax",@progbits
        .align   2
        .globl   __remlu
        .type    __remlu,@function
__remlu:
        bis      $24,$25,$28
        srl      $28,52,$28
        beq      $28,__reml
        beq      $25,__divide_by_zero
        ldi      $30,-16($30)
        stl      $23,0($30)
        bsr      $23,__divlu
        bis      $31,$24,$27
        ldl      $23,0($30)
        ldi      $30,16($30)
        ret      $31,($23),1
        .size    __remlu,.-__remlu

# Asks the firmware for the trap that Linux turns into SIGFPE. $23 still tells who divided.
        .section .text.__divide_by_zero,"ax",@progbits
        .align   2
        .globl   __divide_by_zero
        .type    __divide_by_zero,@function
__divide_by_zero:
        ldi      $16,-2($31)
        sys_call 0xaa
        .size    __divide_by_zero,.-__divide_by_zero
