# A misaligned load, and then three interrupts of the timer, ten milliseconds apart.
        .text
main:   la    t0, handler
        csrw  t0, utvec
        csrsi ustatus, 1
        lw    t0, 1(zero)
        li    s0, 0xffff0018
        li    t0, 10
        sw    t0, 8(s0)
        csrsi uie, 0x10
idle:   j     idle
handler:
        csrr  a0, ucause
        li    a7, 34
        ecall
        bltz  a0, tick
        csrr  t0, uepc
        addi  t0, t0, 4
        csrw  t0, uepc
        uret
tick:   lw    a0, 0(s0)
        li    a7, 1
        ecall
        addi  t0, a0, 10
        sw    t0, 8(s0)
        li    t0, 30
        beq   a0, t0, done
        uret
done:   li    a7, 10
        ecall
