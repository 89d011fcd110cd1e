# @pipescope 1
# @title Branch prediction
# @cpu five-stage
# @set branch.resolve=EX branch.predictor=1-bit
# @about A predictor guesses each branch from what it did before, and a right guess costs
# @ nothing. This one remembers only the last outcome, and is wrong 18 times in 40. Set
# @ branch.predictor=2-bit and it is wrong 11 times; branch.predictor=gshare learns the
# @ pattern itself, and is wrong 8 times. The Predictor view shows the counters.

    li   s0, 8
outer:
    li   t0, 4
inner:
    addi t0, t0, -1
    bnez t0, inner      # @note Taken three times, then not. Remembering one outcome gets two wrong on each
                        # @ visit: the exit, and then the first pass of the next. A two-bit counter needs
                        # @ two surprises in a row to change its mind, so it misses only the exit.
    addi s0, s0, -1
    bnez s0, outer
    li   a0, 0
    li   a1, 0
