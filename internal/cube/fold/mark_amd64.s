//go:build !purego

#include "textflag.h"

// AHEAD is how many entries early a record is fetched.
#define AHEAD 32

// PLACE sets AX to the word where the record of an entry starts, BX to the word of its spot, and DX to its bit.
#define PLACE(offset) \
	MOVL  offset(SI)(CX*4), AX \
	IMULQ R9, AX \
	MOVL  offset(R12)(CX*4), DX \
	ADDL  R10, DX \
	MOVL  DX, BX \
	SHRL  $6, BX \
	ADDQ  AX, BX

// func markAhead(records []uint64, words int, homeBits uint32, ids, homes, spots []uint32) int
TEXT ·markAhead(SB), NOSPLIT, $0-120
	MOVQ records_base+0(FP), R8
	MOVQ words+24(FP), R9
	MOVL homeBits+32(FP), R10
	MOVQ ids_base+40(FP), SI
	MOVQ ids_len+48(FP), R13
	MOVQ homes_base+64(FP), R11
	MOVQ spots_base+88(FP), R12
	XORL DI, DI
	BTSQ R10, DI
	DECQ DI // the mask of a home
	XORL CX, CX
	JMP  test

next:
	LEAQ AHEAD(CX), AX
	CMPQ AX, R13
	JGE  mark
	PLACE((4*AHEAD))
	PREFETCHT0 (R8)(AX*8)
	PREFETCHT0 (R8)(BX*8)

mark:
	PLACE(0)
	CMPQ BX, records_len+8(FP)
	JAE  done

	// The home that the record holds must be 0 or the entry's.
	MOVL    (R11)(CX*4), R14
	INCL    R14
	MOVL    (R8)(AX*8), R15
	ANDL    DI, R15
	CMOVLEQ R14, R15
	CMPL    R15, R14
	JNE     done
	ORQ     R14, (R8)(AX*8)
	XORL    R14, R14
	BTSQ    DX, R14
	ORQ     R14, (R8)(BX*8)
	INCQ    CX

test:
	CMPQ CX, R13
	JLT  next

done:
	MOVQ CX, ret+112(FP)
	RET
