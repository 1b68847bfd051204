//go:build !purego

#include "textflag.h"

// REPEAT fills Y with the low byte of AX. X is its lower half.
#define REPEAT(X, Y) \
	VMOVD        AX, X \
	VPBROADCASTB X, Y

// HALF classifies the 32 bytes at an offset from SI, into the block at DI.
#define HALF(text, mask) \
	VMOVDQU   text(SI), Y0 \
	VPCMPEQB  (text+1)(SI), Y9, Y1 \
	VPCMPEQB  Y0, Y10, Y2 \
	VPOR      Y2, Y12, Y12 \
	VPANDN    Y2, Y1, Y1 \
	VPCMPEQB  Y0, Y9, Y2 \
	VPOR      Y2, Y1, Y1 \
	VPCMPEQB  Y0, Y8, Y2 \
	VPOR      Y1, Y2, Y2 \
	VPCMPEQB  Y0, Y11, Y3 \
	VPMOVMSKB Y2, AX \
	VPMOVMSKB Y1, BX \
	VPMOVMSKB Y3, DX \
	MOVL      AX, mask(DI) \
	MOVL      BX, (mask+8)(DI) \
	MOVL      DX, (mask+16)(DI)

// func classifyAVX2(blocks []block, text []byte, delimiter byte) (hasReturns bool)
TEXT ·classifyAVX2(SB), NOSPLIT, $0-57
	MOVQ    blocks_base+0(FP), DI
	MOVQ    blocks_len+8(FP), CX
	MOVQ    text_base+24(FP), SI
	MOVBLZX delimiter+48(FP), AX
	REPEAT(X8, Y8)
	MOVL    $0x0a, AX // LF
	REPEAT(X9, Y9)
	MOVL    $0x0d, AX // CR
	REPEAT(X10, Y10)
	MOVL    $0x22, AX // the quote
	REPEAT(X11, Y11)
	VPXOR   Y12, Y12, Y12 // every CR
	JMP     test

block:
	HALF(0, 0)
	HALF(32, 4)
	ADDQ $64, SI
	ADDQ $24, DI

test:
	DECQ CX
	JGE  block
	VPTEST Y12, Y12
	SETNE  hasReturns+56(FP)
	VZEROUPPER
	RET

// NEXT writes the position of the lowest bit of AX, and clears that bit.
#define NEXT(offset) \
	TZCNTQ AX, DX \
	BLSRQ  AX, AX \
	ADDL   R8, DX \
	MOVL   DX, offset(BX)

// Positions are written twelve at a time, needed or not, so that the one branch
// is easy to predict.
//
// func spreadBMI(positions []uint32, blocks []block)
TEXT ·spreadBMI(SB), NOSPLIT, $0-48
	MOVQ positions_base+0(FP), DI
	MOVQ blocks_base+24(FP), SI
	MOVQ blocks_len+32(FP), CX
	MOVL $1, R8
	JMP  test

block:
	MOVQ    (SI), AX
	MOVQ    DI, BX
	POPCNTQ AX, DX
	LEAQ    (DI)(DX*4), DI

dozen:
	NEXT(0); NEXT(4); NEXT(8); NEXT(12)
	NEXT(16); NEXT(20); NEXT(24); NEXT(28)
	NEXT(32); NEXT(36); NEXT(40); NEXT(44)
	ADDQ $48, BX
	CMPQ BX, DI
	JB   dozen
	ADDQ $24, SI
	ADDL $64, R8

test:
	DECQ CX
	JGE  block
	RET
