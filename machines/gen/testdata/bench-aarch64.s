// The bench of qemu_judge_test.go. It reads a state, loads it, runs one instruction, stores
// the state and writes it back. x28 points at the state. Vectors are 32 bytes long. Streaming
// mode adds SME's instructions, and under qemu takes none away.
	.arch armv9-a+sme2
	.macro each op, bank, count, base, step, unit:vararg
	.irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
	.if \n < \count && !(\step == 8 && \n == 28)
	\op \bank\n, [\base, \n*\step \unit]
	.endif
	.endr
	.endm
	.macro vectors op
	add x0, x28, 288
	each \op, p, 16, x0, 1, , mul vl
	add x0, x28, 356
	each \op, z, 32, x0, 1, , mul vl
	add x0, x28, 1380
	mov w12, 0
1:	\op za[w12, 0], [x0]
	add x0, x0, 32
	add w12, w12, 1
	tbz w12, 5, 1b
	mrs x1, id_aa64pfr1_el1
	tbz x1, 25, 2f
	\op zt0, [x0]
2:
	.endm
	.macro transfer call, file
	mov x0, \file
	adr x1, word
	mov x2, SIZE
	mov x8, \call
	svc 0
	cmp x0, x2
	b.eq 1f
	mov x8, 93
	svc 0
1:
	.endm

	.balign 4096
	.globl _start
_start:	transfer 63, 0
	adr x28, word + 8
	ldr w0, word
	adr x1, slot
	str w0, [x1]
	smstart
	add x0, x28, 352
	ldr p0, [x0]
	wrffr p0.b
	vectors ldr
	ldp x0, x1, [x28, 248]
	ldp x2, x3, [x28, 264]
	mov sp, x0
	msr nzcv, x1
	msr fpcr, x2
	msr fpsr, x3
	each ldr, x, 31, x28, 8
	b slot
back:	each str, x, 31, x28, 8
	mov x0, sp
	mrs x1, nzcv
	mrs x2, fpcr
	mrs x3, fpsr
	stp x0, x1, [x28, 248]
	stp x2, x3, [x28, 264]
	vectors str
	rdffr p0.b
	add x0, x28, 352
	str p0, [x0]
	transfer 64, 1
	b _start

	.org 0x1000
slot:	nop
	b back
	.org 0x2000
word:	.space SIZE
