#include "textflag.h"

#define FOUR(code) code; code; code; code
#define LINK ADD R2, R0

TEXT ·ticks(SB), NOSPLIT, $0-8
	DSB  $15
	ISB  $15
	MRS  CNTVCT_EL0, R0
	ISB  $15
	MOVD R0, ret+0(FP)
	RET

TEXT ·add(SB), NOSPLIT, $0-8
	MOVD n+0(FP), R2
	PCALIGN $64
loop:
	FOUR(LINK)
	FOUR(LINK)
	FOUR(LINK)
	FOUR(LINK)
	SUBS $1, R2
	BNE  loop
	RET

TEXT ·chase(SB), NOSPLIT, $0-32
	MOVD base+0(FP), R0
	MOVD offsets_base+8(FP), R1
	MOVD offsets_len+16(FP), R2
	MOVD ZR, R3
	MOVD ZR, R4
	PCALIGN $64
loop:
	SUB     R3, R0, R5
	MOVWU.P 4(R1), R3
	ADD     R3, R5
	ADD     R5, R4
	MOVD    (R4), R4
	SUBS    $1, R2
	BNE     loop
	RET

#define LOAD(at) MOVWU at(R1), R3; MOVD (R0)(R3), R4

TEXT ·gather(SB), NOSPLIT, $0-32
	MOVD base+0(FP), R0
	MOVD offsets_base+8(FP), R1
	MOVD offsets_len+16(FP), R2
	LSR  $2, R2
	PCALIGN $64
loop:
	LOAD(0)
	LOAD(4)
	LOAD(8)
	LOAD(12)
	ADD  $16, R1
	SUBS $1, R2
	BNE  loop
	RET

// The loop has one load, since a prefetcher follows each instruction's own step.
TEXT ·sweep(SB), NOSPLIT, $0-16
	MOVD base+0(FP), R0
	MOVD n+8(FP), R2
	PCALIGN $64
loop:
	MOVD (R0), R3
	ADD  $64, R0
	SUBS $1, R2
	BNE  loop
	RET

TEXT ·toss(SB), NOSPLIT, $0-24
	MOVD state+0(FP), R0
	MOVD n+8(FP), R2
	MOVD $0x42f0e1eba9ea3693, R1
	PCALIGN $64
loop:
	ADDS R0, R0
	BCC  zero
	EOR  R1, R0
zero:
	SUBS $1, R2
	BNE  loop
	MOVD R0, ret+16(FP)
	RET

// Each takes 20 bytes, since a predictor tells targets apart by their low bits.
#define HANDLER JMP dispatch<>(SB); FOUR(WORD $0)

TEXT ·interpret(SB), NOSPLIT, $0-24
	MOVD opcodes_base+0(FP), R1
	MOVD opcodes_len+8(FP), R2
	MOVD $handlers<>(SB), R0
	JMP  dispatch<>(SB)

TEXT dispatch<>(SB), NOSPLIT, $0
	PCALIGN $64
	SUBS    $1, R2
	BMI     done
	MOVBU.P 1(R1), R3
	ADD     R3<<2, R3
	ADD     R3<<2, R0, R3
	JMP     (R3)
done:
	RET

TEXT handlers<>(SB), NOSPLIT, $0
	FOUR(HANDLER)
	FOUR(HANDLER)

TEXT ·call(SB), NOSPLIT, $0-8
	MOVD n+0(FP), R2
	PCALIGN $64
loop:
	FOUR(CALL leaf<>(SB))
	SUBS $1, R2
	BNE  loop
	RET

TEXT leaf<>(SB), NOSPLIT, $0
	RET
