# @pipescope 1
# @title Rows against columns
# @cpu sifive-p670
# @execute
# @set l1d.size=8192 l2.size=32768 l3.size=0 prefetch.reach=512
# @about Both functions add up the same matrix, with the same instructions. by_rows walks it in the
# @ order that it lies in memory, so each line that is fetched is used whole. by_columns steps a whole
# @ row each time, and has lost a line by the time it comes back for the next word. It takes several
# @ times as long. The caches are made small, to keep the run short.

    .equ SIDE, 128
    .equ WORD, 8
    .equ ROW, SIDE * WORD

    .text
main:
    la   a0, matrix
    call by_rows
    la   a0, matrix
    call by_columns
    li   a7, 10
    ecall

by_rows:
    li   t0, SIDE
row:
    mv   t1, a0
    li   t2, SIDE
along:
    ld   t3, 0(t1)          # @note The prefetcher sees a stream, and asks for the lines ahead.
    add  s0, s0, t3
    addi t1, t1, WORD
    addi t2, t2, -1
    bnez t2, along
    addi a0, a0, ROW
    addi t0, t0, -1
    bnez t0, row
    ret

by_columns:
    li   t0, SIDE
column:
    mv   t1, a0
    li   t2, SIDE
down:
    ld   t3, 0(t1)          # @note Every load wants another line, and those lines crowd into a few
                            # @ sets. Make ROW a line longer, and most of the misses go.
    add  s1, s1, t3
    addi t1, t1, ROW
    addi t2, t2, -1
    bnez t2, down
    addi a0, a0, WORD
    addi t0, t0, -1
    bnez t0, column
    ret

    .data
    .balign 64
matrix:
    .space SIDE * ROW
