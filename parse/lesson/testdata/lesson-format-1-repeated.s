# The keys of format 1 that lesson-format-1.s cannot have. It too is never edited.
#
# @pipescope 1
# @cpu tomasulo
# @region loop
# @iterations 3

loop:
    fadd.d f0, f0, f2
    bnez   t1, loop
