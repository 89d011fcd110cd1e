# A lesson as format 1 defines it. Teachers have files like this one, so it is never
# edited: a later format gets a sample of its own.
#
# @pipescope 1
# @title An executed program
# @about Text that runs
# @ over two lines.
# @cpu five-stage
# @set forwarding=false branch.resolve=EX
# @set latency.load=2
# @init a0=256 256=0
# @cycle 4 A note on a cycle.

# @note A note above its instruction, and a label.
loop:
    lw   t0, 0(a0)
    add  t1, t1, t0     # @note A note beside its instruction,
                        # @ continued.
    bnez t1, loop       # An ordinary comment, from teacher@example.org.
