# Counts the vowels in a line, a character at a time, and scales the count.
#< a stall
#> vowels: 2, 5
	.rdata
vowels:	.asciiz "aeiou"
title:	.ascii "vowels"
	.asciiz ": "
	.data
	.align 2
pair:	.word 44, 32
	.extern total 4
	.text
	.ent main
	.globl main
main:	addiu $sp, $sp, -24
	sw $ra, 20($sp)
	sw $0, total
next:	li $v0, 12
	syscall
	beq $v0, 10, done
	la $t0, vowels
find:	lbu $t1, 0($t0)
	beqz $t1, next
	addu $t0, 1
	bne $t1, $v0, find
	lw $t2, total
	add $t2, $t2, 1
	sw $t2, total
	b next
done:	la $a0, title
	li $v0, 4
	syscall
	lw $a0, total
	li $v0, 1
	syscall
	ld $t0, pair
	li $v0, 11
	move $a0, $t0
	syscall
	move $a0, $t1
	syscall
	li.d $f2, 2.5
	l.s $f4, total
	cvt.d.w $f4, $f4
	mul.d $f12, $f2, $f4
	li $v0, 3
	syscall
	li $a0, 10
	li $v0, 11
	syscall
	lw $ra, 20($sp)
	addiu $sp, $sp, 24
	j $31
	.end main
