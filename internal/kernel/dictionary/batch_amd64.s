//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// func findFirst(t *Table, data []byte, spans []Span, ids []uint32) (all uint32)
TEXT ·findFirst(SB), NOSPLIT, $8-84
	MOVQ t+0(FP), AX
	MOVQ Table_slots(AX), R8
	MOVQ (Table_slots+8)(AX), R9
	DECQ R9                      // the mask
	MOVQ Table_keys(AX), R10
	MOVQ data_base+8(FP), R11
	MOVQ data_len+16(FP), AX
	SUBQ $const_Slack, AX
	MOVQ AX, last-8(SP)          // the last start from which two words can be loaded
	LEAQ ·masks(SB), R12
	MOVQ $const_spice, R13
	MOVQ ·salt(SB), R14
	MOVL $0, all+80(FP)

	// CX counts up to 0, from the ends of the spans and the ids.
	MOVQ spans_len+40(FP), CX
	MOVQ spans_base+32(FP), SI
	MOVQ ids_base+56(FP), DI
	LEAQ (SI)(CX*8), SI
	LEAQ (DI)(CX*4), DI
	NEGQ CX
	JEQ  done

key:
	MOVL Span_Start(SI)(CX*8), AX
	MOVL Span_End(SI)(CX*8), DX
	SUBL AX, DX
	CMPL DX, $const_longestShort
	JHI  skip
	CMPQ AX, last-8(SP)
	JGT  skip

	// The key's words go to BX and R15.
	MOVQ (R11)(AX*1), BX
	MOVQ 8(R11)(AX*1), R15
	SHLL $4, DX
	ANDQ words_low(R12)(DX*1), BX
	ANDQ words_high(R12)(DX*1), R15
	SHLQ $52, DX
	ORQ  DX, R15

	// The low half of words.hash.
	MOVQ  R14, AX
	XORQ  BX, AX
	MOVQ  R13, DX
	XORQ  R15, DX
	MULQ  DX
	XORQ  DX, AX
	IMULQ R13, AX
	SHRQ  $32, AX

probe:
	ANDL R9, AX
	MOVL (R8)(AX*4), DX
	ANDL R9, DX
	ADDQ DX, DX
	CMPQ BX, words_low(R10)(DX*8)
	JNE  other
	CMPQ R15, words_high(R10)(DX*8)
	JNE  other
	SHRQ $1, DX
	DECL DX

store:
	MOVL DX, (DI)(CX*4)
	INCQ CX
	JNE  key

done:
	RET

other:
	INCL  AX
	TESTQ DX, DX
	JNE   probe

skip:
	MOVL $const_missed, DX
	MOVL DX, all+80(FP)
	JMP  store
