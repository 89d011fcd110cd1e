	.text
main:	li a7, 5
	ecall
	jal twice
	li a7, 1
	ecall
	li a7, 10
	ecall
