//go:build !purego

#include "textflag.h"

// REPEAT declares 32 copies of a byte.
#define REPEAT(name, b) \
	DATA name<>+0(SB)/8, $(b*0x0101010101010101);  \
	DATA name<>+8(SB)/8, $(b*0x0101010101010101);  \
	DATA name<>+16(SB)/8, $(b*0x0101010101010101); \
	DATA name<>+24(SB)/8, $(b*0x0101010101010101); \
	GLOBL name<>(SB), RODATA|NOPTR, $32

REPEAT(x40, 0x40)
REPEAT(x60, 0x60)
REPEAT(x70, 0x70)
REPEAT(x80, 0x80)
REPEAT(x9F, 0x9F)
REPEAT(xBF, 0xBF)
REPEAT(xC0, 0xC0)
REPEAT(xC1, 0xC1)
REPEAT(xE0, 0xE0)
REPEAT(xED, 0xED)

#define ZERO Y6
#define INVALID Y7
#define MODIFIED Y8

// CHECK takes 32 bytes in Y0, the byte before each in Y1 and the byte before
// that in Y2. Comparisons are signed, so 80 is the lowest byte. It sets the high
// bit in INVALID of each byte that
//   - is a continuation where none is due, or the reverse;
//   - is NUL, C1, or F0 and up;
//   - is above 80 after C0, or below A0 after E0, which are overlong.
// And in MODIFIED, of each that follows C0 (a NUL), or is A0 and up after ED (a
// surrogate).
#define CHECK \
	VPSUBUSB x40<>(SB), Y1, Y3;      \
	VPSUBUSB x60<>(SB), Y2, Y2;      \
	VPOR     Y2, Y3, Y3;             \
	VPCMPGTB xBF<>(SB), Y0, Y4;      \
	VPCMPGTB Y3, ZERO, Y3;           \
	VPCMPEQB Y4, Y3, Y3;             \
	VPCMPEQB ZERO, Y0, Y4;           \
	VPOR     Y4, Y3, Y3;             \
	VPCMPEQB xC1<>(SB), Y0, Y4;      \
	VPSUBUSB x70<>(SB), Y0, Y2;      \
	VPOR     Y2, Y4, Y4;             \
	VPOR     Y4, Y3, Y3;             \
	VPCMPEQB xC0<>(SB), Y1, Y5;      \
	VPCMPGTB x80<>(SB), Y0, Y4;      \
	VPAND    Y5, Y4, Y4;             \
	VPOR     Y4, Y3, Y3;             \
	VPCMPGTB x9F<>(SB), Y0, Y2;      \
	VPCMPEQB xE0<>(SB), Y1, Y4;      \
	VPANDN   Y4, Y2, Y4;             \
	VPOR     Y4, Y3, Y3;             \
	VPOR     Y3, INVALID, INVALID;   \
	VPCMPEQB xED<>(SB), Y1, Y4;      \
	VPAND    Y2, Y4, Y4;             \
	VPOR     Y5, Y4, Y4;             \
	VPOR     Y4, MODIFIED, MODIFIED

// func classifyVector(b []byte) class
TEXT ·classifyVector(SB), NOSPLIT, $0-25
	MOVQ  b_base+0(FP), DI
	MOVQ  b_len+8(FP), CX
	LEAQ  -32(DI)(CX*1), DX // the last block, which may overlap the one before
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
	MOVB      $0, ret+24(FP)
	VZEROUPPER
	RET

multibyte:
	VPXOR INVALID, INVALID, INVALID
	VPXOR MODIFIED, MODIFIED, MODIFIED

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

	VPMOVMSKB INVALID, AX
	VPMOVMSKB MODIFIED, BX
	VZEROUPPER
	TESTL     AX, AX
	JNZ       invalid

	// The text must not end inside a character.
	CMPB  31(DX), $0xC0
	JCC   invalid
	CMPB  30(DX), $0xE0
	JCC   invalid
	TESTL BX, BX
	SETNE ret+24(FP)
	RET

invalid:
	MOVB $2, ret+24(FP)
	RET
