	.include "macros.s"
	.data
table:	.float 0, 0
count:	.word ONE, 0
wide:	.word 2, 1
real:	.double 2.5

	.text
	.globl twice
twice:	add a0, a0, a0
	ret

copy:	mv t0, a0
next:	lb t1, 0(a1)
	sb t1, 0(t0)
	addi a1, a1, ONE
	addi t0, t0, ONE
	bnez t1, next
	ret

scale:	flw ft0, 0(a0)
	fmul.s fa0, fa0, ft0
	fsw fa0, 0(a0)
	ret
