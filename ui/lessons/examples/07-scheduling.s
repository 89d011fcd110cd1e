# @pipescope 1
# @title Scheduling a loop
# @cpu five-stage
# @set branch.predictor=perfect branch.resolve=EX memory.contention=false store.waits=ID
# @iterations 4
# @about Hennessy and Patterson's loop adds a constant to each element of an array. Its 5
# @ instructions take 8 cycles, as in their RISC-V edition, because two of them stand right
# @ behind what they need. Scheduling moves independent work into the gaps: pipescope schedule
# @ finds an order that takes 7.

loop:
    fld    f0, 0(x1)
    fadd.d f4, f0, f2   # @note Waits 1 cycle for the load.
    fsd    f4, 0(x1)    # @note Waits 2 cycles for the addition.
    addi   x1, x1, -8   # @note Can move above the store, if the store's offset makes up for it.
    bne    x1, x2, loop # @note Does not wait, since x1 is forwarded to EX, where it compares.
