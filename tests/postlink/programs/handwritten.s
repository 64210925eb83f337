# Each routine does something that no compiler would. main prints what they return.
        .set    noreorder
        .macro  function name
        .globl  \name
        .type   \name,@function
\name:
        .endm
        .macro  load_gp name
        lui     $3,%hi(%neg(%gp_rel(\name)))
        daddu   $3,$3,$25
        daddiu  $3,$3,%lo(%neg(%gp_rel(\name)))
        .endm
        .text

        function falls_on               # into the next function
        addiu   $4,$4,100
        .size   falls_on,.-falls_on
        function fallen_into
        jr      $31
        addiu   $2,$4,1
        .size   fallen_into,.-fallen_into

        function enters_middle
        beqz    $4,1f                   # a branch to another function
        li      $2,20
        b       fallen_into
        nop
        .size   enters_middle,.-enters_middle
        function entered
        li      $2,30
1:      jr      $31
        addu    $2,$2,$4
        .size   entered,.-entered

        function likely                 # the slot runs only if the branch is taken
        li      $2,1
1:      addiu   $4,$4,-1
        bgtzl   $4,1b
        sll     $2,$2,1
        jr      $31
        nop
        .size   likely,.-likely

        function overwrites_test
        move    $2,$0
1:      addiu   $2,$2,3
        bnez    $4,1b
        addiu   $4,$4,-1
        jr      $31
        addu    $2,$2,$4
        .size   overwrites_test,.-overwrites_test

        function into_slot
        li      $2,5
        beqz    $4,1f
        nop
        b       2f
1:      addiu   $2,$2,7
        addiu   $2,$2,9
2:      jr      $31
        nop
        .size   into_slot,.-into_slot

        function computed               # skips some additions, counting from its own address
        move    $2,$0
        dsll    $4,$4,2
        daddu   $25,$25,$4
        daddiu  $25,$25,24
        jr      $25
        nop
        .rept   8
        addiu   $2,$2,1
        .endr
        jr      $31
        nop
        .size   computed,.-computed

        function own_convention         # passes $12, gets $13, and keeps $14 across the call
        move    $15,$31
        move    $12,$4
        bal     helper
        li      $14,1000
        move    $31,$15
        jr      $31
        addu    $2,$13,$14
        .size   own_convention,.-own_convention
        .type   helper,@function
helper: jr      $31
        sll     $13,$12,3
        .size   helper,.-helper

        function reads_table
        load_gp reads_table
        ld      $2,%got_page(table)($3)
        dsll    $4,$4,2
        daddu   $2,$2,$4
        jr      $31
        lw      $2,%got_ofst(table)($2)
        .size   reads_table,.-reads_table
table:  .word   0,0x1000fffb,0x0411fff8,0x0c000001,0xffffffff,0x24020001   # some read as jumps

        function overwrites_target
        load_gp overwrites_target
        ld      $25,%got_disp(fallen_into)($3)
        jr      $25
        move    $25,$0
        .size   overwrites_target,.-overwrites_target
