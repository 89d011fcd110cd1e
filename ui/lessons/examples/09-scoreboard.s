# @pipescope 1
# @title The scoreboard
# @cpu scoreboard
# @init R2=222 R3=219 F4=2.0 256=6.0 264=1.5
# @about Hennessy and Patterson's example. A scoreboard lets later instructions run while an
# @ earlier one waits, but it renames nothing and forwards nothing. It takes 62 cycles. The
# @ next lesson runs the same code by Tomasulo's algorithm, in 57. In the Machine view, t shows
# @ the book's three tables.

# @cycle 2 The second load cannot issue: the first has the only integer unit.
# @cycle 9 F2 was written in the last cycle, so MUL.D and SUB.D both read their operands.
# @cycle 17 ADD.D has its result, but may not write F6 until DIV.D has read the old value.
# @cycle 22 DIV.D read its operands in cycle 21, so ADD.D writes at last.

    L.D   F6, 34(R2)
    L.D   F2, 45(R3)    # @note A structural hazard stops issue, and with it all that follows.
    MUL.D F0, F2, F4
    SUB.D F8, F6, F2    # @note Finishes long before the multiplication above it.
    DIV.D F10, F0, F6   # @note Reads both operands together, so F6 must be kept until F0 arrives.
    ADD.D F6, F8, F2    # @note A write after a read (WAR). No value passes; the two only share a name.
