#include "textflag.h"

#define FOUR(code) code; code; code; code
#define LINK ADDQ CX, AX

TEXT ·ticks(SB), NOSPLIT, $0-8
	LFENCE
	RDTSC
	LFENCE
	SHLQ $32, DX
	ORQ  DX, AX
	MOVQ AX, ret+0(FP)
	RET

TEXT ·add(SB), NOSPLIT, $0-8
	MOVQ n+0(FP), CX
	PCALIGN $64
loop:
	FOUR(LINK)
	FOUR(LINK)
	FOUR(LINK)
	FOUR(LINK)
	DECQ CX
	JNE  loop
	RET

TEXT ·chase(SB), NOSPLIT, $0-32
	MOVQ base+0(FP), DI
	MOVQ offsets_base+8(FP), SI
	MOVQ offsets_len+16(FP), CX
	XORL BX, BX
	XORL AX, AX
	PCALIGN $64
loop:
	MOVQ DI, DX
	SUBQ AX, DX
	MOVL (SI), AX
	ADDQ AX, DX
	ADDQ DX, BX
	MOVQ (BX), BX
	ADDQ $4, SI
	DECQ CX
	JNE  loop
	RET

#define LOAD(at) MOVL at(SI), AX; MOVQ (DI)(AX*1), BX

TEXT ·gather(SB), NOSPLIT, $0-32
	MOVQ base+0(FP), DI
	MOVQ offsets_base+8(FP), SI
	MOVQ offsets_len+16(FP), CX
	SHRQ $2, CX
	PCALIGN $64
loop:
	LOAD(0)
	LOAD(4)
	LOAD(8)
	LOAD(12)
	ADDQ $16, SI
	DECQ CX
	JNE  loop
	RET

// The loop has one load, since a prefetcher follows each instruction's own step.
TEXT ·sweep(SB), NOSPLIT, $0-16
	MOVQ base+0(FP), DI
	MOVQ n+8(FP), CX
	PCALIGN $64
loop:
	MOVQ (DI), AX
	ADDQ $64, DI
	DECQ CX
	JNE  loop
	RET

TEXT ·toss(SB), NOSPLIT, $0-24
	MOVQ state+0(FP), AX
	MOVQ n+8(FP), CX
	MOVQ $0x42f0e1eba9ea3693, DX
	PCALIGN $64
loop:
	ADDQ AX, AX
	JCC  zero
	XORQ DX, AX
zero:
	DECQ CX
	JNE  loop
	MOVQ AX, ret+16(FP)
	RET

TEXT ·interpret(SB), NOSPLIT, $0-24
	MOVQ opcodes_base+0(FP), SI
	MOVQ opcodes_len+8(FP), CX
	LEAQ handlers<>(SB), DI
	JMP  dispatch<>(SB)

TEXT dispatch<>(SB), NOSPLIT, $0
	PCALIGN $64
	DECQ    CX
	JMI     done
	MOVBLZX (SI), AX
	INCQ    SI
	LEAQ    (AX)(AX*4), AX
	LEAQ    (DI)(AX*4), AX
	JMP     AX
done:
	RET

// Each takes 20 bytes, since a predictor tells targets apart by their low bits.
#define HANDLER JMP dispatch<>(SB); QUAD $0; LONG $0; WORD $0; BYTE $0

TEXT handlers<>(SB), NOSPLIT, $0
	FOUR(HANDLER)
	FOUR(HANDLER)

TEXT ·call(SB), NOSPLIT, $0-8
	MOVQ n+0(FP), CX
	PCALIGN $64
loop:
	FOUR(CALL leaf<>(SB))
	DECQ CX
	JNE  loop
	RET

TEXT leaf<>(SB), NOSPLIT, $0
	RET
