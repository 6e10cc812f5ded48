//go:build !purego

#include "textflag.h"

#define VECTOR(name, pattern) \
	DATA name<>+0(SB)/8, $pattern; \
	DATA name<>+8(SB)/8, $pattern; \
	DATA name<>+16(SB)/8, $pattern; \
	DATA name<>+24(SB)/8, $pattern; \
	GLOBL name<>(SB), RODATA|NOPTR, $32

VECTOR(x04, 0x0404040404040404)
VECTOR(x09, 0x0909090909090909)
VECTOR(x02, 0x0202020202020202)
VECTOR(x20, 0x2020202020202020)
VECTOR(x26, 0x2626262626262626)
VECTOR(x7F, 0x7F7F7F7F7F7F7F7F)
VECTOR(x80, 0x8080808080808080)
VECTOR(x81, 0x8181818181818181)
VECTOR(xC2, 0xC2C2C2C2C2C2C2C2)
VECTOR(xE1, 0xE1E1E1E1E1E1E1E1)
VECTOR(xE2, 0xE2E2E2E2E2E2E2E2)
VECTOR(x9A, 0x9A9A9A9A9A9A9A9A)

// PAIR adds to Y3 the bytes of Y0 that equal first and are followed by second.
#define PAIR(first, second) \
	VPCMPEQB first<>(SB), Y0, Y4; \
	VPCMPEQB second<>(SB), Y1, Y5; \
	VPAND Y4, Y5, Y4; \
	VPOR Y4, Y3, Y3

// ONE adds to Y3 the bytes of Y0 that equal value.
#define ONE(value) \
	VPCMPEQB value<>(SB), Y0, Y4; \
	VPOR Y4, Y3, Y3

// func collapseAVX2(dst, src *byte, n int, afterSpace bool) (written, read int)
TEXT ·collapseAVX2(SB), NOSPLIT, $0-48
	MOVQ    dst+0(FP), DI
	MOVQ    src+8(FP), SI
	MOVQ    n+16(FP), DX          // bytes left
	MOVBLZX afterSpace+24(FP), R8
	VMOVDQU x20<>(SB), Y8
	MOVL    $32, R11

loop:
	VMOVDQU (SI), Y0
	VMOVDQU 1(SI), Y1

	// Y2: ASCII whitespace, which is stored as spaces.
	VPSUBB    x09<>(SB), Y0, Y2
	VPMINUB   x04<>(SB), Y2, Y3
	VPCMPEQB  Y2, Y3, Y2
	VPCMPEQB  Y8, Y0, Y3
	VPOR      Y3, Y2, Y2
	VPMAXUB   Y8, Y0, Y6
	VMOVDQU   Y6, (DI)
	VPMOVMSKB Y2, AX

	// Y3: where to stop. First E1 80, E2 80 and E3 80.
	VPSUBB    xE1<>(SB), Y0, Y4
	VPMINUB   x02<>(SB), Y4, Y5
	VPCMPEQB  Y4, Y5, Y4
	VPCMPEQB  x80<>(SB), Y1, Y5
	VPAND     Y4, Y5, Y3
	PAIR(xE1, x9A)
	PAIR(xE2, x81)
	ONE(xC2)
	ONE(x26)
	ONE(x7F)
	VPMOVMSKB Y3, BX

	// Then the controls: the bytes that became spaces and are not whitespace.
	VPCMPEQB  Y8, Y6, Y6
	VPMOVMSKB Y6, CX
	XORL      AX, CX
	ORL       CX, BX

	// Then the end of the input. R9: the first stop, or 32.
	MOVQ    DX, CX
	CMPQ    CX, R11
	CMOVQHI R11, CX
	BTSQ    CX, BX
	TZCNTQ  BX, R9

	// R12: spaces that follow a space, before the stop.
	LEAQ  (R8)(AX*2), R10 // bit i: a space comes before byte i
	BZHIQ R9, AX, R12
	ANDQ  R10, R12

	// Keep the bytes before the first of them, and pass over its run.
	MOVQ   R12, CX
	BTSQ   R9, CX
	TZCNTQ CX, CX
	ADDQ   CX, DI
	NOTQ   R12
	SHRXQ  CX, R12, R12
	TZCNTQ R12, R12
	ADDQ   R12, CX
	ADDQ   CX, SI
	SHRXQ  CX, R10, R8
	ANDL   $1, R8
	SUBQ   CX, DX
	JZ     done
	BTQ    CX, BX
	JCC    loop
	CMPQ   CX, R11
	JEQ    loop

done:
	SUBQ dst+0(FP), DI
	SUBQ src+8(FP), SI
	MOVQ DI, written+32(FP)
	MOVQ SI, read+40(FP)
	VZEROUPPER
	RET
