        .data
screen: .space 1024
        .text
main:   la    t0, screen
        li    t1, 16
        li    t2, 0xff8000
next:   sw    t2, 0(t0)
        addi  t0, t0, 68
        addi  t1, t1, -1
        bnez  t1, next
