//go:build !purego

#include "textflag.h"

// func prefetch(memory []byte, at []uint32, size int)
TEXT ·prefetch(SB), NOSPLIT, $0-56
	MOVQ memory_base+0(FP), AX
	MOVQ at_base+24(FP), SI
	MOVQ at_len+32(FP), CX
	MOVQ size+48(FP), DX
	TESTQ CX, CX
	JZ   done

next:
	MOVL  (SI), BX
	IMULQ DX, BX
	PREFETCHT0 (AX)(BX*1)
	ADDQ  $4, SI
	DECQ  CX
	JNZ   next

done:
	RET

// func prefetchTexts(starts []*byte)
TEXT ·prefetchTexts(SB), NOSPLIT, $0-24
	MOVQ starts_base+0(FP), SI
	MOVQ starts_len+8(FP), CX
	TESTQ CX, CX
	JZ   done

next:
	MOVQ (SI), AX
	PREFETCHT0 43(AX)
	MOVBLZX (AX), BX
	ADDQ $8, SI
	DECQ CX
	JNZ  next

done:
	RET
