//go:build !purego

#include "textflag.h"

// WIDEN makes four lows and four highs hold the values at an offset from SI too.
#define WIDEN(offset, LOWS, HIGHS) \
	VMOVDQU   offset(SI), Y4 \
	VPCMPGTQ  Y4, LOWS, Y5 \
	VPCMPGTQ  HIGHS, Y4, Y6 \
	VBLENDVPD Y5, Y4, LOWS, LOWS \
	VBLENDVPD Y6, Y4, HIGHS, HIGHS

// func boundsAVX2(values []int64, lows, highs *[16]int64)
TEXT ·boundsAVX2(SB), NOSPLIT, $0-40
	MOVQ    values_base+0(FP), SI
	MOVQ    values_len+8(FP), CX
	VMOVDQU (SI), Y0
	VMOVDQA Y0, Y1
	VMOVDQA Y0, Y2
	VMOVDQA Y0, Y3
	VMOVDQA Y0, Y7
	VMOVDQA Y0, Y8
	VMOVDQA Y0, Y9
	VMOVDQA Y0, Y10

sixteen:
	WIDEN(0, Y0, Y2)
	WIDEN(32, Y1, Y3)
	WIDEN(64, Y7, Y9)
	WIDEN(96, Y8, Y10)
	ADDQ $128, SI
	SUBQ $16, CX
	JNE  sixteen

	MOVQ    lows+24(FP), AX
	MOVQ    highs+32(FP), BX
	VMOVDQU Y0, (AX)
	VMOVDQU Y1, 32(AX)
	VMOVDQU Y7, 64(AX)
	VMOVDQU Y8, 96(AX)
	VMOVDQU Y2, (BX)
	VMOVDQU Y3, 32(BX)
	VMOVDQU Y9, 64(BX)
	VMOVDQU Y10, 96(BX)
	VZEROUPPER
	RET
