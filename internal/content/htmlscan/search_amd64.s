//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define SPLAT(c, x, y) \
	MOVL c, AX; \
	VMOVD AX, x; \
	VPBROADCASTB x, y

// BITS joins the byte masks in lo and hi into one bit for each of 64 bytes.
#define BITS(lo, hi, r) \
	VPMOVMSKB lo, r; \
	VPMOVMSKB hi, CX; \
	SHLQ $32, CX; \
	ORQ CX, r

// MATCH sets r to the bytes of the block in Y0 and Y1 that equal those of y.
#define MATCH(y, r) \
	VPCMPEQB y, Y0, Y2; \
	VPCMPEQB y, Y1, Y3; \
	BITS(Y2, Y3, r)

// RIPPLE adds a to sum. One of them marks runs, the other starts within those.
// A carry travels from each start through its run and sets the bit after it.
// The register carry takes it from block to block.
#define RIPPLE(a, sum, carry) \
	NEGQ carry; \
	ADCQ a, sum; \
	SBBQ carry, carry

// QUOTED adds to R15 each ">" (R13) that is reached from a quote which may
// begin a value (R14) before another such quote.
#define QUOTED(y, carry) \
	MATCH(y, AX); \
	ANDNQ AX, R14, BX; \
	ANDQ R14, AX; \
	ORQ R13, BX; \
	NOTQ BX; \
	RIPPLE(AX, BX, carry); \
	ORQ BX, R15

// MARK stores the position of the lowest bit of AX, and clears that bit.
#define MARK(at) \
	TZCNTQ AX, BX; \
	ADDL R8, BX; \
	MOVW BX, at; \
	BLSRQ AX, AX

// func markTagsAVX2(m *marks, window []byte) int
TEXT ·markTagsAVX2(SB), NOSPLIT, $0-40
	MOVQ m+0(FP), DI
	MOVQ window_base+8(FP), SI
	MOVQ window_len+16(FP), DX
	SPLAT($0x3C, X8, Y8)   // <
	SPLAT($0x3E, X9, Y9)   // >
	SPLAT($0x3D, X10, Y10) // =
	SPLAT($0x22, X11, Y11) // "
	SPLAT($0x27, X12, Y12) // '
	SPLAT($0x21, X13, Y13) // the first byte above space
	XORL R8, R8            // position of the block
	XORL R9, R9            // four carries
	XORL R10, R10
	XORL R11, R11
	XORL R12, R12

block:
	VMOVDQU (SI)(R8*1), Y0
	VMOVDQU 32(SI)(R8*1), Y1
	MATCH(Y9, R13)

	// R14: the byte after each "=" and its spaces. The signed comparison
	// counts bytes beyond ASCII as spaces too, which only adds doubt.
	MATCH(Y10, AX)
	VPCMPGTB Y0, Y13, Y2
	VPCMPGTB Y1, Y13, Y3
	BITS(Y2, Y3, BX)
	ORQ      AX, BX
	RIPPLE(BX, AX, R9)
	ANDNQ    AX, BX, R14

	XORL R15, R15
	QUOTED(Y11, R10)
	QUOTED(Y12, R11)

	// R13: each ">" reached from a "<". AX: the first "<" before each.
	MATCH(Y8, AX)
	MOVQ  R13, BX
	NOTQ  BX
	RIPPLE(AX, BX, R12)
	ANDQ  BX, R13
	ANDNQ AX, BX, AX
	ORQ   R13, AX
	ANDQ  R13, R15
	JNZ   doubt

store:
	POPCNTQ AX, CX
	MOVQ    DI, R14
	LEAQ    (DI)(CX*2), DI

eight:
	MARK(0(R14))
	MARK(2(R14))
	MARK(4(R14))
	MARK(6(R14))
	MARK(8(R14))
	MARK(10(R14))
	MARK(12(R14))
	MARK(14(R14))
	LEAQ 16(R14), R14
	JNZ  eight

	ADDQ $64, R8
	CMPQ R8, DX
	JB   block

	SUBQ m+0(FP), DI
	SHRQ $1, DI
	MOVQ DI, ret+32(FP)
	VZEROUPPER
	RET

doubt:
	// Keep the marks before the doubtful one, and make this the last block.
	BLSIQ R15, R15
	DECQ  R15
	ANDQ  R15, AX
	XORL  DX, DX
	JMP   store

// STOPS sets y to the bytes from off that are "<" with the letter or "-" two
// bytes on.
#define STOPS(off, y) \
	VPOR (off+2)(SI)(R8*1), Y9, y; \
	VPCMPEQB y, Y10, Y4; \
	VPCMPEQB y, Y11, y; \
	VPOR Y4, y, y; \
	VPCMPEQB off(SI)(R8*1), Y8, Y4; \
	VPAND Y4, y, y

// func skipRawAVX2(b []byte, letter byte) int
TEXT ·skipRawAVX2(SB), NOSPLIT, $0-40
	MOVQ    b_base+0(FP), SI
	MOVQ    b_len+8(FP), DX
	MOVBLZX letter+24(FP), BX
	SPLAT($0x3C, X8, Y8)   // <
	SPLAT($0x20, X9, Y9)   // the bit of lower case
	SPLAT($0x2D, X10, Y10) // -
	SPLAT(BX, X11, Y11)
	XORL    R8, R8
	SUBQ    $66, DX
	JL      done

block:
	STOPS(0, Y0)
	STOPS(32, Y1)
	VPOR      Y0, Y1, Y2
	VPMOVMSKB Y2, AX
	TESTL     AX, AX
	JNZ       found
	ADDQ      $64, R8
	CMPQ      R8, DX
	JLE       block
	JMP       done

found:
	BITS(Y0, Y1, AX)
	TZCNTQ AX, AX
	ADDQ   AX, R8

done:
	MOVQ R8, ret+32(FP)
	VZEROUPPER
	RET

// UNHINTED sets y to the bytes from off at which no word can begin.
#define UNHINTED(off, y) \
	VPSHUFB off(SI)(R8*1), Y8, y; \
	VPSHUFB (off+1)(SI)(R8*1), Y9, Y4; \
	VPSHUFB (off+2)(SI)(R8*1), Y10, Y5; \
	VPSHUFB (off+3)(SI)(R8*1), Y11, Y6; \
	VPAND Y4, y, y; \
	VPAND Y5, Y6, Y5; \
	VPAND Y5, y, y; \
	VPCMPEQB Y7, y, y

// func skipUnhintedAVX2(h *Hints, b []byte) int
TEXT ·skipUnhintedAVX2(SB), NOSPLIT, $0-40
	MOVQ           h+0(FP), DI
	MOVQ           b_base+8(FP), SI
	MOVQ           b_len+16(FP), DX
	VBROADCASTI128 (DI), Y8
	VBROADCASTI128 16(DI), Y9
	VBROADCASTI128 32(DI), Y10
	VBROADCASTI128 48(DI), Y11
	VPXOR          Y7, Y7, Y7
	XORL           R8, R8
	SUBQ           $67, DX
	JL             done

block:
	UNHINTED(0, Y0)
	UNHINTED(32, Y1)
	VPAND     Y0, Y1, Y2
	VPMOVMSKB Y2, AX
	INCL      AX
	JNZ       found
	ADDQ      $64, R8
	CMPQ      R8, DX
	JLE       block
	JMP       done

found:
	BITS(Y0, Y1, AX)
	NOTQ   AX
	TZCNTQ AX, AX
	ADDQ   AX, R8

done:
	MOVQ R8, ret+32(FP)
	VZEROUPPER
	RET

// func labelShortTags(labels []label, m *marks, src *byte, i int) int
TEXT ·labelShortTags(SB), NOSPLIT, $0-56
	MOVQ labels_base+0(FP), DI
	MOVQ m+24(FP), R8
	MOVQ src+32(FP), SI
	MOVQ i+40(FP), R9
	MOVQ $0x4040404040404040, R10
	LEAQ ·tagSlots(SB), R11
	LEAQ ·tagKeys(SB), R12
	LEAQ ·class(SB), R13

pair:
	// R14: 1 for an end tag. AX: eight bytes of the name.
	MOVWLZX (R8)(R9*4), BX
	XORL    R14, R14
	CMPB    1(SI)(BX*1), $0x2F
	SETEQ   R14
	ADDQ    R14, BX
	MOVQ    1(SI)(BX*1), AX

	// As in packName. CX: the width, BX: the key, DX: the byte after.
	LEAQ   (AX*8), BX
	LEAQ   (AX*4), CX
	ANDNQ  CX, BX, CX
	ORQ    AX, CX
	ANDNQ  R10, CX, CX
	BTSQ   $62, CX
	TZCNTQ CX, CX
	ANDL   $56, CX
	MOVQ   AX, BX
	ANDQ   R10, BX
	SHRQ   $1, BX
	ORQ    AX, BX
	BZHIQ  CX, BX, BX
	SHRXQ  CX, AX, DX

	MOVBLZX DX, DX
	TESTB   $const_endsTagName, (R13)(DX*1)
	JZ      done
	LEAL    -0x61(BX), AX
	CMPB    AX, $26
	JAE     done

	// As in tagOfKey.
	MOVQ    ·multiplier(SB), AX
	IMULQ   BX, AX
	SHRQ    $(64-const_slotBits), AX
	MOVBLZX (R11)(AX*1), AX
	XORL    CX, CX
	CMPQ    BX, (R12)(AX*8)
	CMOVLNE CX, AX
	ADDL    $const_StartTag, R14
	MOVB    AX, label_tag(DI)(R9*2)
	MOVB    R14, label_kind(DI)(R9*2)
	INCQ    R9
	CMPQ    R9, labels_len+8(FP)
	JB      pair

done:
	MOVQ R9, ret+48(FP)
	RET

// QUOTE sets r to the position of the next double quote, loading blocks as
// needed, or leaves if the tag ends first. AX holds those of the block at R8.
#define QUOTE(r, again, found) \
again: \
	TESTQ AX, AX; \
	JNZ found; \
	ADDQ $64, R8; \
	CMPQ R8, DX; \
	JGE done; \
	VPCMPEQB (SI)(R8*1), Y8, Y2; \
	VPCMPEQB 32(SI)(R8*1), Y8, Y3; \
	BITS(Y2, Y3, AX); \
	JMP again; \
found: \
	TZCNTQ AX, r; \
	ADDQ R8, r; \
	BLSRQ AX, AX

// func findQuotedAVX2(q *quotedAttrs, src *byte, i, end int) int
TEXT ·findQuotedAVX2(SB), NOSPLIT, $0-40
	MOVQ q+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ i+16(FP), R9
	MOVQ end+24(FP), DX
	SPLAT($0x22, X8, Y8)   // "
	SPLAT($0x5A, X9, Y9)   // Z
	SPLAT($0x2D, X10, Y10) // -
	XORL R12, R12
	MOVQ R9, R8
	VPCMPEQB (SI)(R8*1), Y8, Y2
	VPCMPEQB 32(SI)(R8*1), Y8, Y3
	BITS(Y2, Y3, AX)

attribute:
	CMPB (SI)(R9*1), $0x20
	JNE  done
	QUOTE(R10, seekOpen, open)

	// From the space, a name of hyphens and of ASCII above Z must reach an "="
	// that the quote follows. The tag then holds the closing quote too.
	VMOVDQU   1(SI)(R9*1), Y0
	VPCMPGTB  Y9, Y0, Y1
	VPCMPEQB  Y10, Y0, Y0
	VPOR      Y0, Y1, Y0
	VPMOVMSKB Y0, BX
	NOTL      BX
	TZCNTL    BX, BX
	JZ        done
	LEAQ      2(R9)(BX*1), BX
	CMPQ      BX, R10
	JNE       done
	CMPB      -1(SI)(R10*1), $0x3D
	JNE       done

	QUOTE(R11, seekClose, close)
	MOVQ R10, (DI)
	MOVQ R11, 8(DI)
	ADDQ $16, DI
	LEAQ 1(R11), R9
	INCQ R12
	CMPQ R12, $const_maxQuoted
	JB   attribute

done:
	MOVQ R12, ret+32(FP)
	VZEROUPPER
	RET
