//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// This is fastLoopGo, whose comment explains the method and the margins.
// It has no branch for blocks of mostly literals, which gains nothing here.

#define BITS  R8
#define NBITS R9  // only the low six bits are kept right
#define IN    SI
#define OUT   DI
#define START R10 // &buf[0]
#define TABLE R11
#define MASK  R12
#define E     R13 // the round's first entry
#define D     R14 // its second
#define REST  R15 // BITS after E, until both are decoded
#define TO    R15
#define FROM  CX
#define LEN   BX
#define DIST  DX

// VALUE is entry.value. It overwrites AX.
#define VALUE(e, bits, v) \
	BZHIL e, bits, v; \
	RORXL $8, e, AX;  \
	SHRXL AX, v, v;   \
	RORXQ $16, e, AX; \
	ADDL  AX, v

#define COPY64(from, to) \
	VMOVDQU (from), Y0;   \
	VMOVDQU 32(from), Y1; \
	VMOVDQU Y0, (to);     \
	VMOVDQU Y1, 32(to)

// func fastLoopAVX2(z *Reader, buf []byte, n int) int
TEXT ·fastLoopAVX2(SB), NOSPLIT, $152-48
	MOVQ z+0(FP), AX
	MOVQ (Reader_input+input_bits)(AX), BITS
	MOVQ (Reader_input+input_nbits)(AX), NBITS
	MOVQ (Reader_progress+progress_tables)(AX), TABLE
	MOVQ tables_litLenMask(TABLE), MASK

	MOVQ (Reader_input+input_in)(AX), IN
	MOVQ (Reader_input+input_in+8)(AX), BX
	LEAQ -const_inMargin(IN)(BX*1), BX
	MOVQ BX, inLimit-8(SP)
	ADDQ (Reader_input+input_pos)(AX), IN

	MOVQ buf_base+8(FP), START
	MOVQ buf_len+16(FP), BX
	LEAQ -const_outMargin(START)(BX*1), BX
	MOVQ BX, outLimit-16(SP)
	MOVQ n+32(FP), OUT
	ADDQ START, OUT

	// A round of literals copies into a spare cache line in the frame.
	LEAQ spare-88(SP), BX
	ANDQ $-64, BX
	MOVQ BX, nowhere-24(SP)

	SHLXQ NBITS, (IN), AX
	ORQ   AX, BITS
	MOVL  BITS, AX
	ANDL  MASK, AX
	MOVL  tables_litLen(TABLE)(AX*4), E

	PCALIGN $64

round:
	SHLXQ NBITS, (IN), AX
	ORQ   AX, BITS
	MOVL  $56, CX
	ANDNL CX, NBITS, AX
	ORL   CX, NBITS
	SHRL  $3, AX
	ADDQ  AX, IN

first:
	TESTL   $const_isSpecial, E
	JNZ     firstSpecial
	SHRXQ   E, BITS, REST
	LEAQ    tables_dist(TABLE), CX
	LEAQ    (tables_dist+4*const_secondLiterals)(TABLE), DX
	TESTL   $const_isLiteral, E
	CMOVQNE DX, CX
	MOVBLZX REST, AX
	MOVL    (CX)(AX*4), D
	VALUE(E, BITS, LEN)
	TESTL   $const_isSpecial, D
	JNZ     secondSpecial

second:
	SHRXQ   D, REST, BITS
	VALUE(D, REST, DIST)
	SUBL    E, NBITS
	SUBL    D, NBITS
	MOVL    BITS, D
	ANDL    MASK, D
	MOVB    LEN, (OUT)
	MOVB    DIST, 1(OUT)
	MOVL    DIST, AX
	SHRL    $8, AX
	MOVQ    OUT, FROM
	SUBQ    DIST, FROM
	MOVQ    OUT, TO
	TESTL   $const_isLiteral, E
	MOVL    tables_litLen(TABLE)(D*4), E
	CMOVLNE AX, LEN
	CMOVQNE START, FROM
	CMOVQNE nowhere-24(SP), TO

	CMPQ FROM, START
	JLT  leavePending
	CMPL DIST, LEN
	JB   overlap
	COPY64(FROM, TO)
	CMPL LEN, $64
	JA   long
	ADDQ LEN, OUT

next:
	CMPQ IN, inLimit-8(SP)
	JAE  done
	CMPQ OUT, outLimit-16(SP)
	JB   round

done:
	VZEROUPPER
	MOVQ z+0(FP), AX
	ANDL $63, NBITS
	MOVQ BITS, (Reader_input+input_bits)(AX)
	MOVQ NBITS, (Reader_input+input_nbits)(AX)
	SUBQ (Reader_input+input_in)(AX), IN
	MOVQ IN, (Reader_input+input_pos)(AX)
	SUBQ START, OUT
	MOVQ OUT, ret+40(FP)
	RET

long:
	LEAQ (OUT)(LEN*1), AX
	CMPQ AX, outLimit-16(SP)
	JA   leavePending
	MOVQ AX, OUT

longer:
	ADDQ $64, FROM
	ADDQ $64, TO
	COPY64(FROM, TO)
	SUBL $64, LEN
	CMPL LEN, $64
	JA   longer
	JMP  next

overlap:
	LEAQ (OUT)(LEN*1), AX
	CMPQ AX, outLimit-16(SP)
	JA   leavePending
	MOVQ AX, OUT

repeat:
	VMOVDQU (FROM), Y0
	VMOVDQU Y0, (TO)
	CMPL    DIST, $32
	JAE     stride

	// Copying a short pattern doubles it.
	ADDQ DIST, TO
	ADDL DIST, DIST
	JMP  repeated

stride:
	ADDQ $32, FROM
	ADDQ $32, TO

repeated:
	CMPQ TO, OUT
	JB   repeat
	JMP  next

firstSpecial:
	TESTL $const_isLink, E
	JZ    done
	VALUE(E, BITS, LEN)
	MOVL  tables_litLen(TABLE)(LEN*4), E
	JMP   first

secondSpecial:
	TESTL $const_isLink, D
	JZ    done
	VALUE(D, REST, DIST)
	MOVL  tables_dist(TABLE)(DIST*4), D
	TESTL $const_isSpecial, D
	JZ    second
	JMP   done

leavePending:
	MOVQ z+0(FP), AX
	MOVQ LEN, (Reader_progress+progress_matchLen)(AX)
	MOVQ DIST, (Reader_progress+progress_matchDist)(AX)
	JMP  done
