# The bench of qemu_judge_test.go. It reads a state, loads it, runs one instruction, stores
# the state and writes it back. gp points at the state. Vectors are 32 bytes long.
	.option norelax
	.option arch, rv64gv
	.macro scalars integer, float
	.irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
	\float f\n, 256+8*\n(gp)
	.if \n != 3
	\integer x\n, 8*\n(gp)
	.endif
	.endr
	.endm
	.macro vectors op
	.irp n, 0,8,16,24
	addi a0, gp, 560+32*\n
	\op v\n, (a0)
	.endr
	.endm
	.macro transfer call, file
	li a0, \file
	lla a1, word
	li a2, SIZE
	li a7, \call
	ecall
	beq a0, a2, 1f
	li a7, 93
	ecall
1:
	.endm

	.balign 4096
	.globl _start
_start:	transfer 63, 0
	lla gp, word + 8
	lw a0, word
	sw a0, slot, a1
	fence.i
	vectors vl8r.v
	ld a0, 512(gp)
	ld a1, 520(gp)
	vsetvl zero, a0, a1
	.set at, 528
	.irp csr, vxrm, vxsat, frm, fflags
	ld a0, at(gp)
	csrw \csr, a0
	.set at, at + 8
	.endr
	scalars ld, fld
	j slot
back:	scalars sd, fsd
	.set at, 512
	.irp csr, vl, vtype, vxrm, vxsat, frm, fflags
	csrr a0, \csr
	sd a0, at(gp)
	.set at, at + 8
	.endr
	vectors vs8r.v
	transfer 64, 1
	j _start

	.org 0x1000
slot:	nop
	j back
	.org 0x2000
word:	.space SIZE
