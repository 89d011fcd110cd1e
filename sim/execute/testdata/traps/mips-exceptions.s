# Each exception's handler prints its code, and goes on after the instruction.
        .ktext 0x80000180
        mfc0  $k0, $13
        srl   $a0, $k0, 2
        andi  $a0, $a0, 31
        li    $v0, 1
        syscall
        li    $a0, 32
        li    $v0, 11
        syscall
        mfc0  $k0, $14
        addiu $k0, $k0, 4
        mtc0  $k0, $14
        eret
        .data
word:   .word 5
        .text
        .globl __start
__start:
        li    $t0, 0x7fffffff
        li    $t1, 7
        la    $t2, word
        mul   $t3, $t1, $t1
        add   $t1, $t0, $t0
        lw    $t1, 1($t2)
        sw    $t1, 2($t2)
        teq   $t0, $t0
        tne   $t0, $t0
        break 2
        mfc0  $a0, $8
        subu  $a0, $a0, $t2
        addu  $a0, $a0, $t1     # neither the sum nor the load has changed $t1
        li    $v0, 1
        syscall
        li    $v0, 10
        syscall
