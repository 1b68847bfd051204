//go:build !purego

#include "textflag.h"

// func unpackAVX2(codes []uint32, words []uint64, shift uint64, mask uint32) (highest uint32)
TEXT ·unpackAVX2(SB), NOSPLIT, $0-68
	MOVQ         codes_base+0(FP), DI
	MOVQ         codes_len+8(FP), R8
	MOVQ         words_base+24(FP), SI
	VMOVQ        shift+48(FP), X4
	MOVL         mask+56(FP), AX
	VMOVD        AX, X5
	VPBROADCASTD X5, Y5
	VPXOR        Y6, Y6, Y6
	XORL         CX, CX

next:
	VMOVDQU (SI)(CX*8), Y0
	VMOVDQU 32(SI)(CX*8), Y1
	VPSRLQ  X4, Y0, Y0
	VPSRLQ  X4, Y1, Y1
	VSHUFPS $0x88, Y1, Y0, Y0 // the low halves, in the order 0 1 4 5 2 3 6 7
	VPERMQ  $0xd8, Y0, Y0
	VPAND   Y5, Y0, Y0
	VPMAXUD Y0, Y6, Y6
	VMOVDQU Y0, (DI)(CX*4)
	ADDQ    $8, CX
	CMPQ    CX, R8
	JLT     next

	VEXTRACTI128 $1, Y6, X0
	VPMAXUD      X0, X6, X6
	VPSHUFD      $0x4e, X6, X0
	VPMAXUD      X0, X6, X6
	VPSHUFD      $0xb1, X6, X0
	VPMAXUD      X0, X6, X6
	VMOVD        X6, AX
	MOVL         AX, highest+64(FP)
	VZEROUPPER
	RET
