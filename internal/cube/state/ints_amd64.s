//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// AHEAD is how many entries early a cell and its value are fetched.
#define AHEAD 32

// Each of these merges the value in BX into the cell's number in DX.

#define COUNT \
	ADDQ BX, DX

#define MAX \
	CMPQ    DX, BX \
	CMOVQLT BX, DX

#define MIN \
	DECQ    DX \
	DECQ    BX \
	CMPQ    DX, BX \
	CMOVQGT BX, DX \
	INCQ    DX

// An empty cell counts as 0. An empty value must leave the cell as it is, even an empty
// one, so then 0 is added to 0, and R15 brings the number back.
#define SUM \
	MOVQ    DX, R15 \
	CMPQ    BX, R14 \
	CMOVQEQ R13, BX \
	CMOVQEQ R13, DX \
	CMOVQNE R13, R15 \
	CMPQ    DX, R14 \
	CMOVQEQ R13, DX \
	ADDQ    BX, DX \
	JOS     done \
	CMPQ    DX, R14 \
	JEQ     done \
	ORQ     R15, DX

// ENTRY merges the entry at CX, unless one of its indices is out of range.
#define ENTRY(MERGE) \
	MOVL (SI)(CX*4), AX \
	MOVL (DI)(CX*4), BX \
	CMPQ AX, R9 \
	JCC  done \
	CMPQ BX, R11 \
	JCC  done \
	MOVQ (R10)(BX*8), BX \
	MOVQ (R8)(AX*8), DX \
	MERGE \
	MOVQ DX, (R8)(AX*8) \
	INCQ CX

// LOOP merges all entries. The last few have nothing left to fetch.
#define LOOP(MERGE, most, last) \
most: \
	CMPQ       CX, $-AHEAD \
	JGE        last \
	MOVL       (4*AHEAD)(SI)(CX*4), AX \
	MOVL       (4*AHEAD)(DI)(CX*4), BX \
	PREFETCHT0 (R8)(AX*8) \
	PREFETCHT0 (R10)(BX*8) \
	ENTRY(MERGE) \
	JMP        most \
last: \
	TESTQ      CX, CX \
	JEQ        done \
	ENTRY(MERGE) \
	JMP        last

// func mergeIntsAhead(op Op, cells []int64, into []uint32, values []int64, from []uint32) int
TEXT ·mergeIntsAhead(SB), NOSPLIT, $0-112
	MOVQ cells_base+8(FP), R8
	MOVQ cells_len+16(FP), R9
	MOVQ values_base+56(FP), R10
	MOVQ values_len+64(FP), R11
	XORL R13, R13
	MOVQ $0x8000000000000000, R14 // empty

	// CX counts up to 0, from the ends of into and from.
	MOVQ into_len+40(FP), CX
	MOVQ into_base+32(FP), SI
	MOVQ from_base+80(FP), DI
	LEAQ (SI)(CX*4), SI
	LEAQ (DI)(CX*4), DI
	NEGQ CX

	MOVBLZX op+0(FP), AX
	CMPL    AX, $const_Count
	JEQ     counts
	CMPL    AX, $const_Min
	JEQ     minima
	CMPL    AX, $const_Max
	JEQ     maxima

	LOOP(SUM, sums, lastSums)
	LOOP(COUNT, counts, lastCounts)
	LOOP(MIN, minima, lastMinima)
	LOOP(MAX, maxima, lastMaxima)

done:
	ADDQ into_len+40(FP), CX
	MOVQ CX, ret+104(FP)
	RET
