        .data
total:  .word 0
name:   .space 8
        .text
main:   li   a0, 3
        jal  fact
        la   t1, total
        sw   a0, 0(t1)
        lw   a0, 0(t1)
        li   a7, 1
        ecall
        li   a7, 10
        ecall

fact:   addi sp, sp, -8
        sw   ra, 4(sp)
        sw   a0, 0(sp)
        li   t0, 1
        ble  a0, t0, done
        addi a0, a0, -1
        jal  fact
        lw   t0, 0(sp)
        mul  a0, a0, t0
done:   lw   ra, 4(sp)
        addi sp, sp, 8
        ret
