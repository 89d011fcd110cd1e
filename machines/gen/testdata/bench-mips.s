# The bench of qemu_judge_test.go, for registers of WIDTH bytes. It reads a state, loads it,
# runs one instruction, stores the state and writes it back. $27 points at the state.
	.set noreorder
	.set noat
	.macro move_one narrow, wide, register, place
	.if WIDTH == 4
	\narrow \register, 8*(\place)($27)
	.else
	\wide \register, 8*(\place)($27)
	.endif
	.endm
	.macro each word, double, single, float
	.irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
	move_one \single, \float, $f\n, 32+\n
	.if \n != 27
	move_one \word, \double, $\n, \n
	.endif
	.endr
	.endm
	.macro transfer call, file
	li $4, \file
	li $5, 0x402000
	li $6, SIZE
	li $2, \call
	syscall
	li $6, SIZE
	beq $2, $6, 1f
	nop
	break
1:
	.endm

	.balign 4096
	.globl _start
_start:	transfer (4003 + (WIDTH-4)/4*997), 0
	li $27, 0x402008
	lw $2, -8($27)
	sw $2, -0x1008($27)
	move_one lw, ld, $2, 64
	mthi $2
	move_one lw, ld, $2, 65
	mtlo $2
	li $3, 0
	.irp n, 0,1,2,3,4,5,6,7
	lw $2, 8*(66+\n)($27)
	ins $3, $2, \n, 1
	.endr
	ctc1 $3, $25
	each lw, ld, lwc1, ldc1
	j slot
	nop
back:	each sw, sd, swc1, sdc1
	mfhi $2
	move_one sw, sd, $2, 64
	mflo $2
	move_one sw, sd, $2, 65
	cfc1 $3, $25
	.irp n, 0,1,2,3,4,5,6,7
	ext $2, $3, \n, 1
	sw $2, 8*(66+\n)($27)
	.endr
	transfer (4004 + (WIDTH-4)/4*997), 1
	j _start
	nop

	.org 0x1000
slot:	nop
	j back
	nop
	.org 0x2000
word:	.space SIZE
