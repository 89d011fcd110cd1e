# @pipescope 1
# @title A list against an array
# @cpu sifive-p670
# @execute
# @set l1d.size=8192 l2.size=32768 l3.size=0
# @about Both functions visit the same scattered nodes in the same order, and most of those loads miss
# @ every cache. sum_array finds each node in an array of pointers, so many misses are in flight at
# @ once. sum_list learns each address from the node before, and waits for one miss after another. It
# @ takes several times as long. The caches are made small, to keep the run short.

    .equ COUNT, 2048
    .equ SHIFT, 6           # a node fills a line: the next node's address, and then a value

    .text
main:
    call link
    call sum_array
    call sum_list
    li   a7, 10
    ecall

# Node i is followed by node (i * 1101 + 77) mod COUNT, which comes to each of them once.
link:
    la   a0, nodes
    la   a1, pointers
    mv   a2, a0
    li   t0, COUNT
    li   t1, 0
    li   t2, 1101
1:  sd   a2, 0(a1)
    mul  t1, t1, t2
    addi t1, t1, 77
    andi t1, t1, COUNT - 1
    slli t3, t1, SHIFT
    add  t3, t3, a0
    sd   t3, 0(a2)
    mv   a2, t3
    addi a1, a1, 8
    addi t0, t0, -1
    bnez t0, 1b
    ret

sum_array:
    la   a0, pointers
    li   t0, COUNT
1:  ld   t1, 0(a0)
    ld   t2, 8(t1)          # @note It misses, but the next node's load need not wait for it.
    add  s0, s0, t2
    addi a0, a0, 8
    addi t0, t0, -1
    bnez t0, 1b
    ret

sum_list:
    la   t1, nodes
    li   t0, COUNT
1:  ld   t2, 8(t1)          # @note It cannot start until the node before has come from memory.
    ld   t1, 0(t1)
    add  s1, s1, t2
    addi t0, t0, -1
    bnez t0, 1b
    ret

    .data
    .balign 64
nodes:
    .space COUNT << SHIFT
pointers:
    .space COUNT * 8
