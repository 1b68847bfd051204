//go:build !purego

#include "textflag.h"

// AHEAD is how many entries early a cell is fetched.
#define AHEAD 32

// func addLanesAhead(cells []lanes, offsets []uint32, values []lanes, most int32, full []uint32) int
TEXT ·addLanesAhead(SB), NOSPLIT, $0-112
	MOVQ cells_base+0(FP), R8
	MOVQ cells_len+8(FP), R9
	MOVQ offsets_base+24(FP), SI
	MOVQ offsets_len+32(FP), R10
	MOVQ values_base+48(FP), R11
	MOVL most+72(FP), R12
	MOVQ full_base+80(FP), DI
	LEAQ -AHEAD(R10), R13
	XORL CX, CX
	XORL DX, DX
	JMP  test

next:
	CMPQ CX, R13
	JGE  add
	MOVL (4*AHEAD)(SI)(CX*4), AX
	SHLQ $4, AX
	PREFETCHT0 (R8)(AX*1)

add:
	MOVL  (SI)(CX*4), AX
	CMPQ  AX, R9
	JAE   outside
	SHLQ  $4, AX
	CMPL  12(R8)(AX*1), R12
	JGE   full
	MOVOU (R8)(AX*1), X0
	MOVOU (R11), X1
	PADDL X1, X0
	MOVOU X0, (R8)(AX*1)

advance:
	ADDQ $16, R11
	INCQ CX

test:
	CMPQ CX, R10
	JLT  next
	MOVQ DX, ret+104(FP)
	RET

full:
	MOVL CX, (DI)(DX*4)
	INCQ DX
	JMP  advance

outside:
	MOVQ $-1, ret+104(FP)
	RET
