//go:build !purego

#include "textflag.h"

// func offsetsAVX2(offsets, sizes []uint32, codes [][]uint32)
TEXT ·offsetsAVX2(SB), NOSPLIT, $0-72
	MOVQ offsets_base+0(FP), DI
	MOVQ offsets_len+8(FP), R8
	MOVQ sizes_base+24(FP), R9
	MOVQ sizes_len+32(FP), R10
	MOVQ codes_base+48(FP), R11
	XORL CX, CX

rows:
	VPXOR Y0, Y0, Y0
	MOVQ  R11, SI
	XORL  BX, BX

key:
	MOVQ         (SI), AX
	VPBROADCASTD (R9)(BX*4), Y1
	VPMULLD      Y1, Y0, Y0
	VPADDD       (AX)(CX*4), Y0, Y0
	ADDQ         $24, SI
	INCQ         BX
	CMPQ         BX, R10
	JLT          key

	VMOVDQU Y0, (DI)(CX*4)
	ADDQ    $8, CX
	CMPQ    CX, R8
	JLT     rows
	VZEROUPPER
	RET
