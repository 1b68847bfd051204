//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// LITERALBITS sets CX to the size in bits of the literal whose tag is in AX, or to 0 for a copy.
#define LITERALBITS \
	MOVBLZX AX, AX \
	LEAL    16(AX)(AX*1), CX \
	TESTB   $3, AX \
	CMOVLNE R15, CX

// func decodePairs(into, block []byte, written, read int, shapes *[256]shape) (nowWritten, nowRead int)
//
// A pair takes at most seven bytes of the block, so the word that holds it has the next tag too.
// That spares each round from waiting for a load before it can tell where its copy is.
//
//	SI  the pair's address    R12  the last that SI may be
//	DI  the bytes written     R13  the last that DI may be
//	AX  the pair's first tag  R14  the output
//	R15 zero                  R11  the shapes
TEXT ·decodePairs(SB), NOSPLIT, $0-88
	MOVQ into_base+0(FP), R14
	MOVQ into_len+8(FP), R13
	SUBQ $8, R13
	MOVQ written+48(FP), DI
	MOVQ block_base+24(FP), SI
	MOVQ block_len+32(FP), R12
	LEAQ -8(SI)(R12*1), R12
	ADDQ read+56(FP), SI
	MOVQ shapes+64(FP), R11
	XORL R15, R15
	CMPQ SI, R12
	JGT  done
	MOVB (SI), AX
	LITERALBITS
	PCALIGN $32

next:
	CMPQ  DI, R13
	JGT   done
	MOVQ  (SI), R8
	SHRXQ CX, R8, R9 // the copy
	SHLL  $4, AX
	MOVBLZX R9, BX
	SHLL  $4, BX

	// DX is the length of the pair, and R10 its offset.
	MOVBLZX shape_asFirst(R11)(AX*1), DX
	ADDB    shape_asSecond(R11)(BX*1), DX
	CMPL    DX, $8
	JA      done
	RORXQ   $8, R9, R10
	ANDL    shape_mask(R11)(BX*1), R10
	ADDL    shape_base(R11)(BX*1), R10
	CMPL    R10, DX
	JB      done
	MOVQ    DI, BX
	SUBQ    R10, BX
	JB      done

	// The word is an earlier one, with the literal in its low bytes.
	MOVL  shape_literalMask(R11)(AX*1), R10
	SHRQ  $8, R8
	ANDL  R10, R8
	ANDNQ (R14)(BX*1), R10, R10
	ORQ   R10, R8
	MOVQ  R8, (R14)(DI*1)
	ADDQ  DX, DI

	SHRL  $3, CX
	LEAQ  1(SI)(CX*1), SI
	RORXQ $8, R9, AX
	ANDL  $3, R9
	ADDQ  R9, SI
	SHLL  $3, R9
	SHRXQ R9, AX, AX
	LITERALBITS
	CMPQ  SI, R12
	JLE   next

done:
	MOVQ DI, nowWritten+72(FP)
	SUBQ block_base+24(FP), SI
	MOVQ SI, nowRead+80(FP)
	RET
