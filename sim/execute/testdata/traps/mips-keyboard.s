# The handler echoes keys in upper case, and the program counts the display's interrupts until a q.
        .text
main:   lui   $s0, 0xffff
        li    $t0, 2
        sw    $t0, 0($s0)
        sw    $t0, 8($s0)
wait:   mul   $t1, $t0, $t0
        beqz  $s1, wait
        move  $a0, $s2
        li    $v0, 1
        syscall
        li    $v0, 10
        syscall
        .ktext 0x80000180
        mfc0  $k0, $13
        andi  $k0, $k0, 0x600   # the display's bit in MARS, and in SPIM
        bnez  $k0, shown
        lw    $k0, 4($s0)
        addiu $k1, $k0, -113
        sltiu $s1, $k1, 1
        bnez  $s1, back
        addiu $k0, $k0, -32
        sw    $k0, 12($s0)
back:   eret
shown:  addiu $s2, $s2, 1
        eret
