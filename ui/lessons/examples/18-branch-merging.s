# @pipescope 1
# @title Merging branches that nearly always go one way
# @cpu five-stage
# @about Each pass checks for three rare cases, and branches around the code for each. Every
# @ check stalls for its condition and then pays for a taken branch. pipescope merge-branches
# @ works the conditions out together and tests them once, keeping the original code for the
# @ rare pass that needs it. The 1600 branches executed become 806, and 6408 cycles become 4430.

main:
    li   s0, 400
    li   s2, 399
loop:
    slt  t0, s2, s0
    beqz t0, not_first  # @note The Code view shows how often each branch is taken.
    addi s1, s1, 1
not_first:
    slti t1, s0, 2
    beqz t1, not_last
    addi s1, s1, 2
not_last:
    slti t2, s0, 0
    beqz t2, not_below  # @note No condition depends on a rare case above it, so all can be worked out first.
    addi s1, s1, 4
not_below:
    addi s0, s0, -1
    bnez s0, loop

    mv   a0, s1
    li   a7, 1
    ecall
