# @pipescope 1
# @title Sorted against shuffled
# @cpu sifive-p670
# @execute
# @about Both functions add up the large bytes of an array, with the same instructions, and in each
# @ about half are large. In sum_sorted the branch goes one way and then the other, and is almost never
# @ mispredicted. In sum_shuffled it is a coin toss: about half the guesses are wrong, and the work
# @ begun after each is thrown away. It takes several times as long.

    .equ COUNT, 4096
    .equ LARGE, 128

    .text
main:
    call fill
    la   a0, sorted
    call sum_sorted
    la   a0, shuffled
    call sum_shuffled
    li   a7, 10
    ecall

# One array counts up, and the other takes the top bytes of a linear congruential generator.
fill:
    la   a0, sorted
    la   a1, shuffled
    li   t0, 0
    li   t1, COUNT
    li   t2, 6364136223846793005
next:
    srli t3, t0, 4
    sb   t3, 0(a0)
    mul  t4, t4, t2
    addi t4, t4, 1
    srli t3, t4, 56
    sb   t3, 0(a1)
    addi a0, a0, 1
    addi a1, a1, 1
    addi t0, t0, 1
    bne  t0, t1, next
    ret

sum_sorted:
    li   t0, COUNT
    li   t1, LARGE
1:  lbu  t2, 0(a0)
    bltu t2, t1, 2f         # @note Taken for the first half of the array, and never after.
    add  s0, s0, t2
2:  addi a0, a0, 1
    addi t0, t0, -1
    bnez t0, 1b
    ret

sum_shuffled:
    li   t0, COUNT
    li   t1, LARGE
1:  lbu  t2, 0(a0)
    bltu t2, t1, 2f         # @note No history tells which way it will go. Press enter to see the wrong
                            # @ path fetched and squashed.
    add  s1, s1, t2
2:  addi a0, a0, 1
    addi t0, t0, -1
    bnez t0, 1b
    ret

    .data
sorted:
    .space COUNT
shuffled:
    .space COUNT
