//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// AHEAD is how many keys early a bucket is fetched.
#define AHEAD 32

// func findAVX2(table []uint64, keys []int64, slots []uint32, salt uint64) (all bool)
//
// Each round leaves the home of the key at CX in slots, and searches for the key that is AHEAD before it.
TEXT ·findAVX2(SB), NOSPLIT, $0-81
	MOVQ table_base+0(FP), R8
	MOVQ table_len+8(FP), R9
	MOVQ keys_base+24(FP), SI
	MOVQ keys_len+32(FP), R10
	MOVQ slots_base+48(FP), DI
	MOVQ $const_noKey, R11
	MOVQ salt+72(FP), R12
	XORQ R11, R12
	MOVQ $const_spice, R13
	MOVQ R9, R14
	SHRQ $3, R14
	LEAQ AHEAD(R10), R15
	MOVB $1, all+80(FP)
	XORL CX, CX

next:
	CMPQ  CX, R10
	JGE   search
	MOVQ  (SI)(CX*8), AX
	XORQ  R12, AX
	MULQ  R13
	XORQ  DX, AX
	IMULQ R13, AX
	MULQ  R14
	SHLQ  $3, DX
	MOVL  DX, (DI)(CX*4)
	PREFETCHT0 (R8)(DX*8)

search:
	CMPQ CX, $AHEAD
	JLT  advance
	MOVQ (-8*AHEAD)(SI)(CX*8), AX
	XORQ R11, AX
	JZ   absent
	MOVL (-4*AHEAD)(DI)(CX*4), DX
	VMOVQ        AX, X0
	VPBROADCASTQ X0, Y0

bucket:
	VPCMPEQQ  (R8)(DX*8), Y0, Y1
	VPCMPEQQ  32(R8)(DX*8), Y0, Y2
	VMOVMSKPD Y1, AX
	VMOVMSKPD Y2, BX
	SHLL      $4, BX
	ORL       BX, AX
	JZ        elsewhere
	TZCNTL    AX, AX
	ADDL      DX, AX
	MOVL      AX, (-4*AHEAD)(DI)(CX*4)

advance:
	INCQ CX
	CMPQ CX, R15
	JLT  next
	VZEROUPPER
	RET

elsewhere:
	// Only a full bucket passes keys on to the next.
	CMPQ 56(R8)(DX*8), $0
	JEQ  absent
	ADDQ $const_bucketSlots, DX
	CMPQ DX, R9
	JB   bucket
	XORL DX, DX
	JMP  bucket

absent:
	MOVL $const_noSlot, (-4*AHEAD)(DI)(CX*4)
	MOVB $0, all+80(FP)
	JMP  advance
