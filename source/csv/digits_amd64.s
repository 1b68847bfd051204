//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// Each field's digits are shuffled so that its mark falls on one place, and then joined.
// At scale 2:
//
//	the field    - 1 2 . 5 , n e x t , …
//	its digits   0 1 2 0 5 0 0 0 0 0 0 …     the mark is at 3
//	shuffled     … 0 0 0 0 0 0 0 1 2 5 0

// These hold for the whole call.
#define ZERO   Y15
#define MARK   Y14 // in every byte
#define SOURCE Y13 // for each shuffled digit, where it is if the mark is at 0
#define PLACES Y12 // the scale plus 1, in every number
#define WHOLE  Y11 // how many digits there is room for before the mark

// These have a number for each of four fields.
#define LENGTH Y10
#define BAD    Y9 // any bit says that the four are not all plain
#define MINUS  Y8
#define EMPTY  Y7

// LOAD takes two fields, whose spans are 16 bytes apart.
#define LOAD(offset, X, Y) \
	MOVL        (offset)(SI), AX \
	MOVL        (offset+16)(SI), DX \
	VMOVDQU     (R8)(AX*1), X \
	VINSERTI128 $1, (R8)(DX*1), Y, Y

// SIFT leaves the values of two fields' digits in Y, and 0 in place of all else. SUMS
// gets the weights of their marks, added up by eight bytes.
#define SIFT(Y, pick, SUMS) \
	VPSHUFB  pick, LENGTH, Y2 \
	VPCMPGTB digitVectors_positions(BX), Y2, Y2 \
	VPCMPEQB MARK, Y, SUMS \
	VPCMPEQB digitVectors_minusFirst(BX), Y, Y3 \
	VPOR     SUMS, Y3, Y3 \
	VPSUBB   digitVectors_zeros(BX), Y, Y \
	VPMINUB  digitVectors_nines(BX), Y, Y4 \
	VPCMPEQB Y, Y4, Y4 \
	VPAND    Y2, Y, Y \
	VPAND    Y4, Y, Y \
	VPANDN   Y2, Y4, Y2 \
	VPANDN   Y2, Y3, Y3 \
	VPOR     Y3, BAD, BAD \
	VPAND    Y2, SUMS, SUMS \
	VPAND    digitVectors_markWeights(BX), SUMS, SUMS \
	VPSADBW  ZERO, SUMS, SUMS

// JOIN shuffles two fields' digits by the places of their marks in Y5, and joins them by fours.
#define JOIN(Y, pick) \
	VPSHUFB    pick, Y5, Y2 \
	VPADDB     SOURCE, Y2, Y2 \
	VPADDUSB   digitVectors_pastEnd(BX), Y2, Y2 \
	VPSHUFB    Y2, Y, Y \
	VPMADDUBSW digitVectors_tens(BX), Y, Y \
	VPMADDWD   digitVectors_hundreds(BX), Y, Y

#define REFUSE_GREATER(A, B) \
	VPCMPGTQ B, A, Y3 \
	VPOR     Y3, BAD, BAD

// func readShortAVX2(values []int64, text []byte, spans []span, mark byte, scale int) int
TEXT ·readShortAVX2(SB), NOSPLIT, $0-96
	MOVQ values_base+0(FP), DI
	MOVQ text_base+24(FP), R8
	MOVQ spans_base+48(FP), SI
	MOVQ spans_len+56(FP), R9
	ANDQ $-4, R9
	LEAQ ·digitConstants(SB), BX
	XORL CX, CX

	VPXOR        ZERO, ZERO, ZERO
	MOVBLZX      mark+72(FP), AX
	VMOVQ        AX, X0
	VPBROADCASTB X0, MARK
	MOVQ         scale+80(FP), AX
	LEAQ         1(AX), DX
	VMOVQ        DX, X0
	VPBROADCASTQ X0, PLACES
	MOVQ         $16, DX
	SUBQ         AX, DX
	VMOVQ        DX, X0
	VPBROADCASTQ X0, WHOLE
	VPBROADCASTB X0, Y0
	VMOVDQU      digitVectors_positions(BX), SOURCE
	VPSUBB       Y0, SOURCE, SOURCE
	VPCMPEQB     Y1, Y1, Y1
	VPCMPGTB     Y1, SOURCE, Y1                    // the digits after the mark
	VPSUBB       Y1, SOURCE, SOURCE                // lie one further on

four:
	CMPQ CX, R9
	JEQ  done

	LOAD(0, X0, Y0)
	LOAD(8, X1, Y1)
	VMOVDQU     (SI), Y2
	VPSLLQ      $32, Y2, Y3
	VPSUBD      Y3, Y2, LENGTH
	VPSRLQ      $32, LENGTH, LENGTH
	VPCMPGTQ    digitVectors_longest(BX), LENGTH, BAD
	VPCMPEQQ    ZERO, LENGTH, EMPTY
	VPUNPCKLQDQ Y1, Y0, MINUS
	VPSLLQ      $56, MINUS, MINUS
	VPCMPEQQ    digitVectors_minusOnTop(BX), MINUS, MINUS

	SIFT(Y0, ZERO, Y5)
	SIFT(Y1, digitVectors_secondOfPair(BX), Y6)

	// Y6 gets each field's weight of marks, and Y5 the place of its mark, or else its end.
	VPUNPCKLQDQ Y6, Y5, Y2
	VPUNPCKHQDQ Y6, Y5, Y6
	VPADDQ      Y2, Y6, Y6
	VPSUBD      digitVectors_markBase(BX), Y6, Y5
	VPMINUD     LENGTH, Y5, Y5

	REFUSE_GREATER(Y6, digitVectors_oneMark(BX))
	REFUSE_GREATER(Y5, WHOLE)
	VPSUBQ Y5, LENGTH, Y2
	REFUSE_GREATER(Y2, PLACES)

	// A field that is not empty needs more than a sign and a mark.
	VPCMPGTQ ZERO, Y6, Y2
	VPADDQ   MINUS, Y2, Y2
	VPADDQ   LENGTH, Y2, Y2
	VPCMPEQQ ZERO, Y2, Y2
	VPANDN   Y2, EMPTY, Y2
	VPOR     Y2, BAD, BAD
	VPTEST   BAD, BAD
	JNE      done

	JOIN(Y0, ZERO)
	JOIN(Y1, digitVectors_secondOfPair(BX))
	VPACKUSDW Y1, Y0, Y0
	VPMADDWD  digitVectors_myriads(BX), Y0, Y0
	VPMULUDQ  digitVectors_hundredMillions(BX), Y0, Y1
	VPSRLQ    $32, Y0, Y0
	VPADDQ    Y1, Y0, Y0
	VPXOR     MINUS, Y0, Y0
	VPSUBQ    MINUS, Y0, Y0
	VPAND     digitVectors_empties(BX), EMPTY, EMPTY
	VPOR      EMPTY, Y0, Y0
	VMOVDQU   Y0, (DI)(CX*8)

	ADDQ $32, SI
	ADDQ $4, CX
	JMP  four

done:
	MOVQ CX, ret+88(FP)
	VZEROUPPER
	RET
