//go:build !purego

#include "textflag.h"

#define SPLAT(c, x, y) \
	MOVL c, AX; \
	VMOVD AX, x; \
	VPBROADCASTB x, y

// FAULTS sets y to something other than zero where one of the 32 bytes at off
// is wrong. Two continuations in a row (the top bit) are wrong unless a lead
// two or three bytes back asks for them, and then their absence is.
#define FAULTS(off, y) \
	VMOVDQU (off-1)(SI), Y2; \
	VPSRLW $4, Y2, Y3; \
	VPAND Y11, Y3, Y3; \
	VPSHUFB Y3, Y8, Y3; \
	VPAND Y11, Y2, Y2; \
	VPSHUFB Y2, Y9, Y2; \
	VPSRLW $4, y, y; \
	VPAND Y11, y, y; \
	VPSHUFB y, Y10, y; \
	VPAND Y2, Y3, Y2; \
	VPAND Y2, y, y; \
	VMOVDQU (off-2)(SI), Y2; \
	VMOVDQU (off-3)(SI), Y3; \
	VPSUBUSB Y12, Y2, Y2; \
	VPSUBUSB Y13, Y3, Y3; \
	VPOR Y2, Y3, Y2; \
	VPAND Y14, Y2, Y2; \
	VPXOR Y2, y, y

// func validBlocksAVX2(p *byte, n int, tables *[3][16]byte) bool
TEXT ·validBlocksAVX2(SB), NOSPLIT, $0-25
	MOVQ           p+0(FP), SI
	MOVQ           n+8(FP), DX
	MOVQ           tables+16(FP), BX
	ADDQ           SI, DX
	VBROADCASTI128 (BX), Y8
	VBROADCASTI128 16(BX), Y9
	VBROADCASTI128 32(BX), Y10
	SPLAT($0x0F, X11, Y11)
	SPLAT($0x60, X12, Y12) // leaves the top bit of bytes from E0
	SPLAT($0x70, X13, Y13) // and from F0
	SPLAT($0x80, X14, Y14)

block:
	VMOVDQU   (SI), Y0
	VMOVDQU   32(SI), Y1
	VPOR      -3(SI), Y0, Y2
	VPOR      Y1, Y2, Y2
	VPMOVMSKB Y2, AX
	TESTL     AX, AX
	JNZ       mixed

next:
	ADDQ $64, SI
	CMPQ SI, DX
	JB   block
	MOVB $1, ret+24(FP)
	VZEROUPPER
	RET

mixed:
	FAULTS(0, Y0)
	FAULTS(32, Y1)
	VPOR   Y0, Y1, Y0
	VPTEST Y0, Y0
	JZ     next
	MOVB   $0, ret+24(FP)
	VZEROUPPER
	RET
