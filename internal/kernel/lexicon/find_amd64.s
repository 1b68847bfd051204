//go:build !purego && !race

#include "go_asm.h"
#include "textflag.h"

// A key is read in blocks of 16 bytes. Its first, middle and last block overlap to cover up to
// 48, so that names and UUIDs take no branch that depends on their length:
//
//	key     0123456789abcdefghijklmnopqrstuvwxyz
//	blocks  0123456789abcdef    klmnopqrstuvwxyz
//	                  abcdefghijklmnop
//
// In a key under 16 bytes all three are the first, and a mask keeps the key's own bytes of it.

// The 16 bytes from 16-n on are the mask for n bytes.
DATA masks<>+0(SB)/8, $-1
DATA masks<>+8(SB)/8, $-1
GLOBL masks<>(SB), RODATA|NOPTR, $32

// BLOCKS takes the span at SI of the data at R8. It sets AX to the key, CX to its length,
// BX and DX to the offsets of its middle and last block, and X7 to the mask from R9.
#define BLOCKS \
	MOVL    (SI), AX \
	MOVL    4(SI), CX \
	SUBL    AX, CX \
	ADDQ    R8, AX \
	MOVL    $16, BX \
	CMPL    CX, BX \
	CMOVLCS CX, BX \
	MOVL    CX, DX \
	SUBL    BX, DX \
	NEGQ    BX \
	VMOVDQU 16(R9)(BX*1), X7 \
	MOVL    DX, BX \
	SHRL    $1, BX

// ENTRY takes the id in R12 and the pages at R11. It sets R12 to the entry, and R13 to its width.
#define ENTRY \
	MOVL  R12, R14 \
	SHRL  $const_pageBits, R14 \
	SHLQ  $4, R14 \
	ANDL  $(const_pageIDs-1), R12 \
	MOVL  page_width(R11)(R14*1), R13 \
	IMULQ R13, R12 \
	ADDQ  page_start(R11)(R14*1), R12

// func hashAES(data []byte, spans []dictionary.Span, hashes []uint64, slots []uint32)
TEXT ·hashAES(SB), NOSPLIT, $0-96
	MOVQ    data_base+0(FP), R8
	MOVQ    spans_base+24(FP), SI
	MOVQ    spans_len+32(FP), R10
	MOVQ    hashes_base+48(FP), DI
	MOVQ    slots_base+72(FP), R11
	MOVQ    slots_len+80(FP), R12
	SUBQ    $const_groupSlots, R12
	LEAQ    masks<>(SB), R9
	VMOVDQU ·seeds+0(SB), X8
	VMOVDQU ·seeds+16(SB), X9
	VMOVDQU ·seeds+32(SB), X10
	TESTQ   R10, R10
	JZ      done

next:
	BLOCKS
	VPAND   (AX), X7, X0
	VPAND   (AX)(BX*1), X7, X1
	VPAND   (AX)(DX*1), X7, X2
	VMOVD   CX, X3
	VPXOR   X8, X0, X0
	VPXOR   X9, X1, X1
	VPXOR   X10, X2, X2
	VAESENC X3, X0, X0
	VAESENC X9, X1, X1
	VAESENC X10, X2, X2
	VAESENC X8, X0, X0
	VAESENC X0, X1, X1
	VAESENC X1, X2, X2
	CMPL    CX, $48
	JA      long

finish:
	VAESENC    X8, X2, X2
	VAESENC    X9, X2, X2
	VMOVQ      X2, AX
	MOVQ       AX, (DI)
	ANDL       R12, AX
	PREFETCHT0 (R11)(AX*4)
	ADDQ       $8, SI
	ADDQ       $8, DI
	DECQ       R10
	JNZ        next

done:
	RET

long:
	MOVL $16, BX

block:
	VAESENC X10, X2, X2
	VAESENC (AX)(BX*1), X2, X2
	ADDQ    $16, BX
	CMPQ    BX, DX
	JB      block
	JMP     finish

// func locateAVX(hashes []uint64, ids, slots []uint32, pages []page)
TEXT ·locateAVX(SB), NOSPLIT, $0-96
	MOVQ    hashes_base+0(FP), SI
	MOVQ    hashes_len+8(FP), R10
	MOVQ    ids_base+24(FP), DI
	MOVQ    slots_base+48(FP), R8
	MOVQ    slots_len+56(FP), R9
	MOVQ    pages_base+72(FP), R11
	LEAQ    -const_groupSlots(R9), DX // the mask of a group
	DECQ    R9                        // and of an id
	VMOVD   R9, X8
	VPSHUFD $0, X8, X8
	VPXOR   X9, X9, X9
	TESTQ   R10, R10
	JZ      done

next:
	MOVL         (SI), AX
	VBROADCASTSS 4(SI), X0

group:
	ANDL      DX, AX
	VMOVDQU   (R8)(AX*4), X1
	VPXOR     X0, X1, X2
	VPANDN    X2, X8, X2
	VPCMPEQD  X9, X2, X2
	VPCMPEQD  X9, X1, X3
	VPOR      X3, X2, X2
	VMOVMSKPS X2, BX
	TESTL     BX, BX
	JZ        full
	BSFL      BX, BX

	// Should another worker have filled the slot just now, its id proves to be mistaken.
	ADDL BX, AX
	MOVL (R8)(AX*4), R12
	ANDL R9, R12
	MOVL R12, (DI)
	ENTRY
	CMPQ       R9, $const_manySlots
	JAE        pass
	PREFETCHT0 (R12)
	PREFETCHT0 -1(R12)(R13*1)

advance:
	ADDQ $8, SI
	ADDQ $4, DI
	DECQ R10
	JNZ  next

done:
	RET

pass:
	PREFETCHNTA (R12)
	PREFETCHNTA -1(R12)(R13*1)
	JMP         advance

full:
	ADDL $const_groupSlots, AX
	JMP  group

// func compareAVX(data []byte, spans []dictionary.Span, ids []uint32, pages []page) (differ bool)
TEXT ·compareAVX(SB), NOSPLIT, $0-97
	MOVQ  data_base+0(FP), R8
	MOVQ  spans_base+24(FP), SI
	MOVQ  spans_len+32(FP), R10
	MOVQ  ids_base+48(FP), DI
	MOVQ  pages_base+72(FP), R11
	LEAQ  masks<>(SB), R9
	MOVB  $0, differ+96(FP)
	TESTQ R10, R10
	JZ    done

next:
	BLOCKS
	MOVL (DI), R12
	ENTRY

	// The lengths are equal if the page's width suits the key, and their low bytes are.
	LEAQ -1(R13), R14
	SUBQ CX, R14
	CMPQ R14, $const_mostSpare
	JAE  other
	CMPB CX, -1(R12)(R13*1)
	JNE  other

	VMOVDQU (AX), X0
	VMOVDQU (AX)(BX*1), X1
	VMOVDQU (AX)(DX*1), X2
	VPXOR   (R12), X0, X0
	VPXOR   (R12)(BX*1), X1, X1
	VPXOR   (R12)(DX*1), X2, X2
	VPOR    X1, X0, X0
	VPOR    X2, X0, X0
	CMPL    CX, $48
	JA      long

test:
	VPTEST X7, X0
	JNZ    other

advance:
	ADDQ $8, SI
	ADDQ $4, DI
	DECQ R10
	JNZ  next

done:
	RET

other:
	MOVB $1, differ+96(FP)
	CMPL (DI), $const_Absent
	JEQ  advance
	MOVL $const_mistaken, (DI)
	JMP  advance

long:
	MOVL $16, BX

block:
	VMOVDQU (AX)(BX*1), X1
	VPXOR   (R12)(BX*1), X1, X1
	VPOR    X1, X0, X0
	ADDQ    $16, BX
	CMPQ    BX, DX
	JB      block
	JMP     test
