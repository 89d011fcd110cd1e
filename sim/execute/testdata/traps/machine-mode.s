# Machine mode starts a program in user mode, and prints the cause of each of its traps.
        .globl _start
_start: la    t0, handler
        csrw  mtvec, t0
        ebreak
        li    t0, 0x2004000     # mtimecmp
        li    t1, 400
        sw    t1, 0(t0)
        li    t1, 0x80
        csrw  mie, t1
        csrwi mstatus, 0
        la    t0, user
        csrw  mepc, t0
        mret
user:   csrr  t1, mstatus
        li    a7, 10
        ecall
        sw    zero, 0(zero)
spin:   div   t2, t1, t0
        j     spin
handler:
        csrr  a0, mcause
        li    a7, 34
        ecall
        bltz  a0, done
        csrr  t3, mepc
        addi  t3, t3, 4
        csrw  mepc, t3
        mret
done:   li    a0, 0
        li    a7, 93
        ecall
