//go:build !purego

#include "textflag.h"

DATA bytes<>+0(SB)/4, $0xC0C0C0C0
DATA bytes<>+4(SB)/4, $0x40404040
DATA bytes<>+8(SB)/4, $0x60606060
DATA bytes<>+12(SB)/4, $0x70707070
DATA bytes<>+16(SB)/4, $0xFEFEFEFE
DATA bytes<>+20(SB)/4, $0xE0E0E0E0
DATA bytes<>+24(SB)/4, $0xEDEDEDED
DATA bytes<>+28(SB)/4, $0xA0A0A0A0
GLOBL bytes<>(SB), RODATA|NOPTR, $32

#define ERRORS Y5
#define ZERO Y6
#define xC0 Y7
#define x40 Y8
#define x60 Y9
#define x70 Y10
#define xFE Y11
#define xE0 Y12
#define xED Y13
#define xA0 Y14

// CHECK takes 32 bytes in Y0, the byte before each in Y1 and the byte before
// that in Y2. It sets the high bit in ERRORS of each byte that
//   - is a continuation where none is due, or the reverse;
//   - is NUL, C0, C1, or F0 and up;
//   - is below A0 after E0 (overlong), or A0 and up after ED (a surrogate).
#define CHECK \
	VPSUBUSB  x40, Y1, Y3;        \
	VPSUBUSB  x60, Y2, Y2;        \
	VPOR      Y2, Y3, Y3;         \
	VPCMPGTB  Y0, xC0, Y4;        \
	VPXOR     Y4, Y3, Y3;         \
	VPCMPEQB  ZERO, Y0, Y4;       \
	VPOR      Y4, Y3, Y3;         \
	VPAND     xFE, Y0, Y4;        \
	VPCMPEQB  xC0, Y4, Y4;        \
	VPSUBUSB  x70, Y0, Y2;        \
	VPOR      Y2, Y4, Y4;         \
	VPOR      Y4, Y3, Y3;         \
	VPCMPGTB  Y0, xA0, Y4;        \
	VPBLENDVB Y4, xE0, xED, Y4;   \
	VPCMPEQB  Y4, Y1, Y4;         \
	VPOR      Y4, Y3, Y3;         \
	VPOR      Y3, ERRORS, ERRORS

// func plainVector(b []byte) bool
TEXT ·plainVector(SB), NOSPLIT, $0-25
	MOVQ  b_base+0(FP), SI
	MOVQ  b_len+8(FP), CX
	LEAQ  -32(SI)(CX*1), DX // the last block, which may overlap the one before
	MOVQ  SI, DI
	VPXOR ZERO, ZERO, ZERO

	// ASCII without NUL is the bytes that are above zero when signed.
	VMOVDQU   (DX), Y0
	VPCMPGTB  ZERO, Y0, Y0
	VPMOVMSKB Y0, AX
	INCL      AX
	JNZ       multibyte

ascii:
	VMOVDQU   (DI), Y0
	VPCMPGTB  ZERO, Y0, Y0
	VPMOVMSKB Y0, AX
	INCL      AX
	JNZ       multibyte
	ADDQ      $32, DI
	CMPQ      DI, DX
	JB        ascii
	MOVB      $1, ret+24(FP)
	VZEROUPPER
	RET

multibyte:
	VPXOR        ERRORS, ERRORS, ERRORS
	VPBROADCASTD bytes<>+0(SB), xC0
	VPBROADCASTD bytes<>+4(SB), x40
	VPBROADCASTD bytes<>+8(SB), x60
	VPBROADCASTD bytes<>+12(SB), x70
	VPBROADCASTD bytes<>+16(SB), xFE
	VPBROADCASTD bytes<>+20(SB), xE0
	VPBROADCASTD bytes<>+24(SB), xED
	VPBROADCASTD bytes<>+28(SB), xA0

	// What precedes this block is ASCII or nothing, so zeros stand in for it.
	VMOVDQU    (DI), Y0
	VPERM2I128 $0x08, Y0, Y0, Y3
	VPALIGNR   $15, Y3, Y0, Y1
	VPALIGNR   $14, Y3, Y0, Y2
	CHECK

block:
	ADDQ    $32, DI
	CMPQ    DI, DX
	CMOVQHI DX, DI
	VMOVDQU (DI), Y0
	VMOVDQU -1(DI), Y1
	VMOVDQU -2(DI), Y2
	CHECK
	CMPQ    DI, DX
	JB      block

	// The text must not end inside a character.
	VPMOVMSKB ERRORS, AX
	TESTL     AX, AX
	SETEQ     AX
	CMPB      31(DX), $0xC0
	SETCS     BX
	CMPB      30(DX), $0xE0
	SETCS     CX
	ANDB      BX, AX
	ANDB      CX, AX
	MOVB      AX, ret+24(FP)
	VZEROUPPER
	RET
