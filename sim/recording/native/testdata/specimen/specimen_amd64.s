#include "textflag.h"

// All that is hard to copy, many times over. With one argument it uses AVX2 and BMI2, and with two AVX-512.

#define BARE NOSPLIT|NOFRAME
#define DATA_AT 0x10000000 // two pages, and then the stack
#define CODE_AT 0x20000000

GLOBL level<>(SB), NOPTR, $8
GLOBL rounds<>(SB), NOPTR, $8
GLOBL total<>(SB), NOPTR, $64
GLOBL pointer<>(SB), NOPTR, $8

DATA indexes<>+0(SB)/8, $0xfffffffe00000003 // 3, -2, 9, 1
DATA indexes<>+8(SB)/8, $0x0000000100000009
DATA indexes<>+16(SB)/8, $0xffffffffffffffff // a mask that leaves out the third
DATA indexes<>+24(SB)/8, $0xffffffff00000000
GLOBL indexes<>(SB), RODATA|NOPTR, $64

#define MAP(address, protection) \
	MOVL $address, DI; MOVL $0x4000, SI; MOVL $protection, DX; MOVL $0x32, R10; MOVQ $-1, R8; XORL R9, R9; MOVL $9, AX; SYSCALL

TEXT specimen(SB), BARE, $0
	MOVQ (SP), AX
	MOVQ AX, level<>(SB)
	MAP(DATA_AT, 3)
	MAP(CODE_AT, 7)
	MOVL $(DATA_AT+0x4000), SP
	MOVL $0x1002, DI // the base of FS
	MOVL $(DATA_AT+0x1000), SI
	MOVL $158, AX
	SYSCALL
	MOVQ $60, rounds<>(SB)
round:
	CALL accesses(SB)
	CALL registers<>(SB)
	CALL transfers<>(SB)
	CALL generated<>(SB)
	CMPQ level<>(SB), $2
	JCS  next
	CALL vectors(SB)
	CMPQ level<>(SB), $3
	JCS  next
	CALL masks<>(SB)
next:
	DECQ rounds<>(SB)
	JNE  round
	MOVBLZX total<>(SB), DI
	MOVL $231, AX
	SYSCALL

// The test lists what this touches.
TEXT accesses(SB), BARE, $0
	MOVL $DATA_AT, BX
	MOVL $3, R12
	ADDW R12, 0x10(BX)(R12*4)
	PUSHQ 0x20(BX)
	PUSHQ AX
	POPQ (SP)
	POPQ AX
	LEAQ 0x100(BX), SI
	LEAQ 0x200(BX), DI
	MOVL $5, CX
	REP; MOVSW
	REP; STOSB // of nothing
	STD
	MOVL $2, CX
	REP; STOSQ
	CLD
	MOVQ $-65, DX
	BTSQ DX, 0x40(BX)
	MOVL $0x107, AX
	XLAT
	BYTE $0x64; MOVQ -8(R12)(R12*8), AX // %fs:
	BYTE $0x64; MOVL 0x28, AX
	MOVQ $0x500000000+DATA_AT, DX
	BYTE $0x67; MOVB 1(DX), AX // (%edx)
	PREFETCHT0 0x80(BX)
	LEAQ 0x88(BX), AX
	RET

TEXT vectors(SB), BARE, $0
	MOVL $(DATA_AT+0x300), R13
	VMOVDQU indexes<>(SB), X9
	VMOVDQU indexes<>+16(SB), X10
	VPGATHERDD X10, 4(R13)(X9*8), X1
	VPMOVZXBD (R13), Y2
	MULXQ total<>(SB), SI, DI
	RET

TEXT masks<>(SB), BARE, $0
	MOVL $(DATA_AT+0x400), R13
	VMOVDQU32 indexes<>(SB), Z25
	MOVL $0x800b, AX
	KMOVW AX, K3
	VPGATHERDD 8(R13)(Z25*4), K3, Z1
	KMOVW AX, K3
	VPSCATTERDD Z1, K3, 8(R13)(Z25*8)
	VPADDD 128(R13), Z1, Z2
	VPADDD.BCST 12(R13), Z1, Z2
	RET

// Every register is in use, and the flags and the red zone last from block to block.
TEXT registers<>(SB), BARE, $0
	MOVQ rounds<>(SB), R8
	MOVQ R8, -128(SP)
	LEAQ -30(R8), R9
	LEAQ (R9)(R8*2), R10
	ADDQ R9, R10
	JMP  carried
	UD2
carried:
	ADCQ R10, R11
	ADCQ R11, R12
	ADCQ R12, R13
	ADCQ R13, R14
	ADCQ R14, R15
	ADCQ -128(SP), R15
	ADCQ R15, total<>(SB)
	MOVQ total<>(SB), SI
	ADDB AH, total<>+9(SB)
	ADDL $77, total<>(SB)
	PUSHFQ
	POPFQ
	MOVL $102, AX // getuid
	SYSCALL
	ADDQ CX, total<>+16(SB)
	MOVL $(DATA_AT+0x100), DI
	MOVB $1, 6(DI)
	MOVL $1, AX
	MOVL $20, CX
	REPN; SCASB
	RET

TEXT transfers<>(SB), BARE, $0
	MOVL $3, CX
again:
	LEAQ leaf<>(SB), R11
	CALL R11
	LOOP again
	JCXZQ empty
	UD2
empty:
	MOVQ R11, pointer<>(SB)
	LEAQ pointer<>(SB), R8
	CALL (R8)
	PUSHQ AX
	CALL pops<>(SB)
	BYTE $0xc8; WORD $16; BYTE $0 // enter
	LEAVEQ
	PUSHQ AX
	POPQ AX
	BYTE $0x41; BYTE $0xff; BYTE $0x20 // jmp *(%r8)

TEXT leaf<>(SB), BARE, $0
	MOVQ (SP), AX
	ADDQ AX, total<>(SB)
	RET

TEXT pops<>(SB), BARE, $0
	BYTE $0xc2; WORD $8 // ret $8

// The code that this writes changes its own next instruction: "mov %cl,1(%rip); mov $0,%al; ret".
TEXT generated<>(SB), BARE, $0
	MOVL $CODE_AT, DX
	MOVQ $0x00b0000000010d88, AX
	MOVQ AX, (DX)
	MOVB $0xc3, 8(DX)
	MOVQ rounds<>(SB), CX
	CALL DX
	ADDB AX, total<>(SB)
	RET

// This is the start of another program. It goes slowly through 4 MiB, and touches most lines in only one way.
TEXT lengthy(SB), BARE, $0
	MOVL $DATA_AT, DI; MOVL $0x400000, SI; MOVL $3, DX; MOVL $0x32, R10; MOVQ $-1, R8; XORL R9, R9; MOVL $9, AX; SYSCALL
	MOVL $(DATA_AT+0x400000), SP
	MOVL $DATA_AT, BX
step:
	ADDL (BX), DX
	MOVL DX, 0x100000(BX)
	PREFETCHT0 (R8) // an address that is like the head of a record
	TESTL $0xffc, BX
	JNE  onwards
	LEAQ 0x200000(BX), DI
	MOVL $200, CX
	REP; STOSB
	MOVL $4096, CX
	BTSQ CX, (DI)
onwards:
	ADDL $2, BX
	CMPL BX, $(DATA_AT+0x100000)
	JNE  step
	CALL last(SB)
	XORL DI, DI
	MOVL $231, AX
	SYSCALL

TEXT last(SB), BARE, $0
	RET
