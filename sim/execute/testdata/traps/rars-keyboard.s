# One key by polling, and the rest by interrupts, each sent to the display.
        .text
main:   li    s0, 0xffff0000
poll:   lw    t0, 0(s0)
        andi  t0, t0, 1
        beqz  t0, poll
        lw    t0, 4(s0)
        sw    t0, 12(s0)
        la    t0, handler
        csrw  t0, utvec
        li    t0, 0x100
        csrw  t0, uie
        csrsi ustatus, 1
        li    t0, 2
        sw    t0, 0(s0)
        li    t1, 'q'
wait:   sw    t1, 0(sp)
        bne   s1, t1, wait
        li    a7, 10
        ecall
handler:
        lw    s1, 4(s0)
busy:   lw    t2, 8(s0)
        beqz  t2, busy
        sw    s1, 12(s0)
        uret
