# Lights a pixel, and another for each key, which it echoes in upper case, until a q.
        .data
screen: .space 16
        .text
main:   la    s0, screen
        li    s1, 0xffff0000
        li    s2, 0xffffff
        li    s3, 'q'
light:  sw    s2, 0(s0)
        addi  s0, s0, 4
poll:   lw    t0, 0(s1)
        beqz  t0, poll
        lw    t0, 4(s1)
        addi  t1, t0, -32
        sw    t1, 12(s1)
        bne   t0, s3, light
