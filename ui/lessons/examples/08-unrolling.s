# @pipescope 1
# @title Unrolling a loop
# @cpu five-stage
# @set branch.predictor=perfect branch.resolve=EX memory.contention=false store.waits=ID
# @iterations 4
# @about The loop of the last lesson, unrolled to handle four elements a pass and then
# @ scheduled. There is now always other work to do while a result is on its way, so nothing
# @ stalls: 14 cycles a pass, which is 3.5 for each element.

loop:
    fld    f0, 0(x1)    # @note All the loads come first. Each copy has registers of its own, or it
                        # @ could not be moved past the others.
    fld    f6, -8(x1)
    fld    f10, -16(x1)
    fld    f14, -24(x1)
    fadd.d f4, f0, f2   # @note The adder is pipelined, so the four additions overlap.
    fadd.d f8, f6, f2
    fadd.d f12, f10, f2
    fadd.d f16, f14, f2
    fsd    f4, 0(x1)
    fsd    f8, -8(x1)
    addi   x1, x1, -32  # @note One update and one branch now serve four elements. The stores below it
                        # @ have their offsets adjusted.
    fsd    f12, 16(x1)
    fsd    f16, 8(x1)
    bne    x1, x2, loop
