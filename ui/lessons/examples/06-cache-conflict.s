# @pipescope 1
# @title A cache conflict
# @cpu five-stage
# @set dcache.size=256 dcache.line=16 dcache.ways=1 dcache.penalty=10
# @about The loop adds up two arrays that lie exactly one cache apart, so each pair of elements
# @ wants the same line of a direct-mapped cache. They evict each other, all 16 loads miss, and
# @ the run takes 229 cycles. With dcache.ways=2 both fit: 4 miss, and it takes 109.

# @cycle 6 The first load misses. It stays in MEM for 10 more cycles, and nothing behind it can move.
# @cycle 17 The second load misses too, and takes the same line. Watch the tag change in the Cache view.

    li   a0, 0x400
    li   t0, 8
loop:
    lw   t1, 0(a0)      # @note Its neighbour was fetched on the last pass, but is gone again.
    lw   t2, 256(a0)    # @note The same set with another tag. Move this array along by one line and the
                        # @ conflict goes away.
    addi a0, a0, 4
    addi t0, t0, -1
    add  s0, s0, t1
    add  s0, s0, t2
    bnez t0, loop
