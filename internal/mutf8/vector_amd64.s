//go:build !purego

#include "go_asm.h"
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

// CHECK_FIRST is CHECK for a block that follows ASCII or nothing, for which zeros
// stand in. It clears INVALID and MODIFIED first.
#define CHECK_FIRST \
	VPXOR      INVALID, INVALID, INVALID;    \
	VPXOR      MODIFIED, MODIFIED, MODIFIED; \
	VPERM2I128 $0x08, Y0, Y0, Y3;            \
	VPALIGNR   $15, Y3, Y0, Y1;              \
	VPALIGNR   $14, Y3, Y0, Y2;              \
	CHECK

// Most strings in a game are a few letters, of lengths that no branch predictor
// can learn. So Plain and CopyPlain load a whole window of 64 bytes, whatever the
// length, make a mask with a bit for each byte that is amiss, and drop the bits
// past the text's end. Memory is protected by the page, so reading past the end
// is safe while the window stays in the page where the text starts. Text nearer
// than that to a page's end goes to the portable twin.

#define PAGE 4096

// LOAD_WINDOW loads the window at SI into Y0 and Y9, for text of CX bytes. Where
// it can't, it jumps to the label long, empty or portable.
#define LOAD_WINDOW \
	CMPQ    CX, $const_Window;           \
	JA      long;                        \
	TESTQ   CX, CX;                      \
	JZ      empty;                       \
	LEAL    const_Window(SI), AX;        \
	TESTL   $(PAGE-const_Window), AX;    \
	JZ      portable;                    \
	VMOVDQU (SI), Y0;                    \
	VMOVDQU 32(SI), Y9

// TEST_ASCII sets the zero flag if the first CX bytes of the window are ASCII
// without NUL, which is the bytes that are above zero when signed.
#define TEST_ASCII \
	VPXOR     ZERO, ZERO, ZERO; \
	VPCMPGTB  ZERO, Y0, Y1;     \
	VPCMPGTB  ZERO, Y9, Y2;     \
	VPMOVMSKB Y1, AX;           \
	VPMOVMSKB Y2, DX;           \
	SHLQ      $32, DX;          \
	ORQ       DX, AX;           \
	NOTQ      AX;               \
	BZHIQ     CX, AX, AX

// func Plain(b []byte) bool
TEXT ·Plain(SB), NOSPLIT, $0-25
	CMPB ·hasVector(SB), $0
	JEQ  portable
	MOVQ b_base+0(FP), SI
	MOVQ b_len+8(FP), CX
	LOAD_WINDOW
	TEST_ASCII
	JNZ  multibyte
	VZEROUPPER

empty:
	MOVB $1, ret+24(FP)
	RET

multibyte:
	LEAQ ret+24(FP), R8
	JMP  plainWindow<>(SB)

long:
	LEAQ ret+24(FP), R8
	MOVL $const_plain, R9
	JMP  classify<>(SB)

portable:
	JMP ·plainPortable(SB)

// func CopyPlain(dst []byte, s string) bool
TEXT ·CopyPlain(SB), NOSPLIT, $0-41
	CMPB    ·hasVector(SB), $0
	JEQ     portable
	MOVQ    dst_base+0(FP), DI
	MOVQ    s_base+24(FP), SI
	MOVQ    s_len+32(FP), CX
	LEAQ    const_Window(CX), AX
	CMPQ    AX, dst_len+8(FP)
	JA      portable
	LOAD_WINDOW
	VMOVDQU Y0, (DI)
	VMOVDQU Y9, 32(DI)
	TEST_ASCII
	JNZ     multibyte
	VZEROUPPER

empty:
	MOVB $1, ret+40(FP)
	RET

multibyte:
	LEAQ ret+40(FP), R8
	JMP  plainWindow<>(SB)

long:
	LEAQ -32(CX), DX // the last block, which may overlap the one before
	XORL AX, AX

block:
	VMOVDQU (SI)(AX*1), Y0
	VMOVDQU Y0, (DI)(AX*1)
	ADDQ    $32, AX
	CMPQ    AX, DX
	JB      block
	VMOVDQU (SI)(DX*1), Y0
	VMOVDQU Y0, (DI)(DX*1)
	LEAQ    ret+40(FP), R8
	MOVL    $const_plain, R9
	JMP     classify<>(SB)

portable:
	JMP ·copyPlainPortable(SB)

// plainWindow stores at R8 whether the CX bytes at SI are plain. They have failed
// TEST_ASCII, and their window is in Y0 and Y9.
TEXT plainWindow<>(SB), NOSPLIT, $0
	CHECK_FIRST
	VPOR      INVALID, MODIFIED, Y1
	VPMOVMSKB Y1, AX

	VPXOR     INVALID, INVALID, INVALID
	VPXOR     MODIFIED, MODIFIED, MODIFIED
	VMOVDQA   Y9, Y0
	VMOVDQU   31(SI), Y1
	VMOVDQU   30(SI), Y2
	CHECK
	VPOR      INVALID, MODIFIED, Y1
	VPMOVMSKB Y1, DX
	VZEROUPPER

	SHLQ  $32, DX
	ORQ   DX, AX
	BZHIQ CX, AX, AX
	JNZ   no

	// The text must not end inside a character. A single byte fails by the first
	// of these tests at the latest, so the second stays within the text.
	CMPB  -1(SI)(CX*1), $0xC0
	JCC   no
	CMPB  -2(SI)(CX*1), $0xE0
	SETCS (R8)
	RET

no:
	MOVB $0, (R8)
	RET

// func classifyVector(b []byte) class
TEXT ·classifyVector(SB), NOSPLIT, $0-25
	MOVQ b_base+0(FP), SI
	MOVQ b_len+8(FP), CX
	LEAQ ret+24(FP), R8
	MOVL $(const_plain|const_modified), R9
	JMP  classify<>(SB)

// classify stores at R8 the class of the CX bytes at SI, masked by R9, so that a
// mask of plain makes it a bool. There are at least vectorMin bytes. It passes
// blocks of ASCII quickly, and from the first other block on checks them in full.
TEXT classify<>(SB), NOSPLIT, $0
	LEAQ  -32(SI)(CX*1), DX // the last block, which may overlap the one before
	VPXOR ZERO, ZERO, ZERO

	VMOVDQU   (DX), Y0
	VPCMPGTB  ZERO, Y0, Y0
	VPMOVMSKB Y0, AX
	INCL      AX
	JNZ       multibyte

ascii:
	VMOVDQU   (SI), Y0
	VPCMPGTB  ZERO, Y0, Y0
	VPMOVMSKB Y0, AX
	INCL      AX
	JNZ       multibyte
	ADDQ      $32, SI
	CMPQ      SI, DX
	JB        ascii
	MOVB      $const_plain, (R8)
	VZEROUPPER
	RET

multibyte:
	VMOVDQU (SI), Y0
	CHECK_FIRST

block:
	ADDQ    $32, SI
	CMPQ    SI, DX
	CMOVQHI DX, SI
	VMOVDQU (SI), Y0
	VMOVDQU -1(SI), Y1
	VMOVDQU -2(SI), Y2
	CHECK
	CMPQ    SI, DX
	JB      block

	VPMOVMSKB INVALID, AX
	VPMOVMSKB MODIFIED, BX
	VZEROUPPER
	TESTL     AX, AX
	JNZ       invalid

	// The text must not end inside a character.
	CMPB    31(DX), $0xC0
	JCC     invalid
	CMPB    30(DX), $0xE0
	JCC     invalid
	MOVL    $const_plain, AX
	MOVL    $const_modified, CX
	TESTL   BX, BX
	CMOVLNE CX, AX
	ANDL    R9, AX
	MOVB    AX, (R8)
	RET

invalid:
	MOVB $const_invalid, (R8)
	RET
