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
#define ASTRAL Y10

// CHECK takes 32 bytes in Y0, the byte before each in Y1 and the byte before
// that in Y2. Comparisons are signed, so 80 is the lowest byte. It sets the high
// bit in INVALID of each byte that
//   - is a continuation where none is due, or the reverse;
//   - is NUL or C1;
//   - is above 80 after C0, or below A0 after E0, which are overlong.
// In MODIFIED, of each that follows C0 (a NUL), or is A0 and up after ED (a
// surrogate). And in ASTRAL, of each that is F0 and up, which in UTF-8 starts a
// character above U+FFFF. CHECK expects only two continuations after that.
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
	VPOR     Y2, ASTRAL, ASTRAL;     \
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

// CLEAR forgets what CHECK has found.
#define CLEAR \
	VPXOR INVALID, INVALID, INVALID;    \
	VPXOR MODIFIED, MODIFIED, MODIFIED; \
	VPXOR ASTRAL, ASTRAL, ASTRAL

// CHECK_FIRST is CHECK for a block that follows ASCII or nothing, for which zeros
// stand in.
#define CHECK_FIRST \
	CLEAR;                        \
	VPERM2I128 $0x08, Y0, Y0, Y3; \
	VPALIGNR   $15, Y3, Y0, Y1;   \
	VPALIGNR   $14, Y3, Y0, Y2;   \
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

// JOIN completes a mask of a window's first block with the high bits of its
// second, and keeps the first CX bits.
#define JOIN(second, mask) \
	VPMOVMSKB second, DX; \
	SHLQ      $32, DX;    \
	ORQ       DX, mask;   \
	BZHIQ     CX, mask, mask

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

// With AVX-512 a load or store can be masked by the byte, which halves the work for
// ASCII. It keeps to registers of 32 bytes, since wider ones slow some processors,
// and to those from Y16 up, which need no VZEROUPPER.

// LOAD_MASKED loads the CX bytes at SI into Y16 and Y17, by the masks K1 and K2. It
// jumps to the label unmasked unless it can, and CX is from 1 to Window.
#define LOAD_MASKED \
	LEAQ       -1(CX), AX;            \
	CMPQ       AX, ·maskedWindow(SB); \
	JAE        unmasked;              \
	MOVQ       $-1, AX;               \
	BZHIQ      CX, AX, AX;            \
	KMOVD      AX, K1;                \
	SHRQ       $32, AX;               \
	KMOVD      AX, K2;                \
	VMOVDQU8.Z (SI), K1, Y16;         \
	VMOVDQU8.Z 32(SI), K2, Y17

// TEST_MASKED is TEST_ASCII after LOAD_MASKED. 2 is the comparison "at most".
#define TEST_MASKED \
	VPXORQ   Y18, Y18, Y18;        \
	VPCMPB   $2, Y18, Y16, K1, K1; \
	VPCMPB   $2, Y18, Y17, K2, K2; \
	KORTESTD K1, K2

// func Plain(b []byte) bool
TEXT ·Plain(SB), NOSPLIT, $0-25
	MOVQ b_base+0(FP), SI
	MOVQ b_len+8(FP), CX
	LOAD_MASKED
	TEST_MASKED
	JNZ  notASCII
	MOVB $1, ret+24(FP)
	RET

notASCII:
	LOAD_WINDOW
	JMP multibyte

unmasked:
	CMPB ·hasVector(SB), $0
	JEQ  portable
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

// wordEnds has the offset of the last byte of each 4-byte word of a block.
DATA wordEnds<>+0(SB)/8, $0x0000000700000003
DATA wordEnds<>+8(SB)/8, $0x0000000F0000000B
DATA wordEnds<>+16(SB)/8, $0x0000001700000013
DATA wordEnds<>+24(SB)/8, $0x0000001F0000001B
GLOBL wordEnds<>(SB), RODATA|NOPTR, $32

// func CopyPlain(dst []byte, at int, s string) bool
TEXT ·CopyPlain(SB), NOSPLIT, $0-49
	MOVQ at+24(FP), DI
	MOVQ s_base+32(FP), SI
	MOVQ s_len+40(FP), CX
	MOVQ dst_len+8(FP), BX
	SUBQ DI, BX
	JB   portable
	CMPQ CX, BX
	JA   portable
	ADDQ dst_base+0(FP), DI
	LOAD_MASKED
	VMOVDQU8 Y16, K1, (DI)
	VMOVDQU8 Y17, K2, 32(DI)
	TEST_MASKED
	JNZ      notASCII
	MOVB     $1, ret+48(FP)
	RET

notASCII:
	LOAD_WINDOW
	JMP multibyte

unmasked:
	CMPB ·hasVector(SB), $0
	JEQ  portable
	LOAD_WINDOW
	CMPQ CX, $32
	JA   twoBlocks

	// What follows s in memory must not reach dst. So a masked store takes the whole
	// words, and the last word, which may be a part, goes as its first, middle and
	// last byte.
	VMOVD        CX, X1
	VPBROADCASTD X1, Y1
	VPCMPGTD     wordEnds<>(SB), Y1, Y1
	VPMASKMOVD   Y0, Y1, (DI)
	LEAQ         -1(CX), AX
	MOVQ         AX, BX
	ANDQ         $-4, BX
	LEAQ         (AX)(BX*1), DX
	SHRQ         $1, DX
	MOVBLZX      (SI)(AX*1), R8
	MOVBLZX      (SI)(BX*1), R9
	MOVBLZX      (SI)(DX*1), R10
	MOVB         R8, (DI)(AX*1)
	MOVB         R9, (DI)(BX*1)
	MOVB         R10, (DI)(DX*1)

	// This is TEST_ASCII for one block.
	VPXOR     ZERO, ZERO, ZERO
	VPCMPGTB  ZERO, Y0, Y1
	VPMOVMSKB Y1, AX
	NOTL      AX
	BZHIL     CX, AX, AX

tested:
	JNZ multibyte
	VZEROUPPER

empty:
	MOVB $1, ret+48(FP)
	RET

twoBlocks:
	VMOVDQU -32(SI)(CX*1), Y1
	VMOVDQU Y0, (DI)
	VMOVDQU Y1, -32(DI)(CX*1)
	TEST_ASCII
	JMP     tested

multibyte:
	LEAQ ret+48(FP), R8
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
	LEAQ    ret+48(FP), R8
	MOVL    $const_plain, R9
	JMP     classify<>(SB)

portable:
	JMP ·copyPlainPortable(SB)

// CHECK_WINDOW checks the CX bytes at SI, whose first block is in Y0. It leaves a
// bit for each byte: in AX if it is INVALID or MODIFIED, and in BX if ASTRAL.
#define CHECK_WINDOW \
	CHECK_FIRST;                     \
	VPOR      INVALID, MODIFIED, Y1; \
	VPMOVMSKB Y1, AX;                \
	VPMOVMSKB ASTRAL, BX;            \
	CLEAR;                           \
	VMOVDQU   32(SI), Y0;            \
	VMOVDQU   31(SI), Y1;            \
	VMOVDQU   30(SI), Y2;            \
	CHECK;                           \
	VPOR      INVALID, MODIFIED, Y1; \
	JOIN(Y1, AX);                    \
	JOIN(ASTRAL, BX)

// plainWindow stores at R8 whether the CX bytes at SI are plain. They have been
// through LOAD_WINDOW, and are not ASCII.
TEXT plainWindow<>(SB), NOSPLIT, $0
	VPXOR ZERO, ZERO, ZERO
	CMPQ  CX, $32
	JA    general

	// A word with accents has only ASCII, and pairs of a lead byte and a continuation.
	// When signed, continuations are below C0, and those leads from C2 to DF.
	VPCMPGTB  xBF<>(SB), Y0, Y1
	VPMOVMSKB Y1, DX
	NOTL      DX
	BZHIL     CX, DX, DX        // continuations
	VMOVDQU   xE0<>(SB), Y2
	VPCMPGTB  Y0, Y2, Y2
	VPCMPGTB  xC1<>(SB), Y0, Y1
	VPAND     Y1, Y2, Y1
	VPMOVMSKB Y1, BX
	BZHIL     CX, BX, BX        // leads
	VPCMPGTB  ZERO, Y0, Y1
	VPMOVMSKB Y1, AX
	ORL       BX, AX
	ORL       DX, AX
	NOTL      AX
	BZHIL     CX, AX, AX        // bytes that are none of the three
	ADDQ      BX, BX
	XORQ      DX, BX
	ORQ       BX, AX
	JNZ       general
	VZEROUPPER
	MOVB      $1, (R8)
	RET

general:
	CHECK_WINDOW
	VZEROUPPER
	ORQ BX, AX
	JNZ no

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
	VMOVDQU   (SI), Y0
	CHECK_FIRST
	VPMOVMSKB ASTRAL, AX // UTF-8 with emoji, on its way to Encode, mostly stops here
	TESTL     AX, AX
	JNZ       invalid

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

	VPOR      ASTRAL, INVALID, INVALID
	VPMOVMSKB INVALID, AX
	VPMOVMSKB MODIFIED, BX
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
	VZEROUPPER
	RET

invalid:
	MOVB $const_invalid, (R8)
	VZEROUPPER
	RET

// A piece is converted from a mask, in BX, of where its characters above U+FFFF
// start. For each bit, the plain run before it is copied as a whole window, with
// no branch on its length, and the character is written over the excess. These
// are the bits of a character, where wwww is its plane, uuuuu, less one:
//
//	UTF-8     11110uuu 10uuzzzz          10yyxxxx 10vvvvvv
//	modified  11101101 1010wwww 10zzzzyy 11101101 1011xxxx 10vvvvvv

// LOAD_PIECE points DI at the scratch, and SI and R8 at the piece, of CX bytes. It
// jumps to decline unless the window after the piece is in the same page as its
// last byte.
#define LOAD_PIECE \
	MOVQ  out+0(FP), DI;                  \
	MOVQ  piece_base+8(FP), SI;           \
	MOVQ  piece_len+16(FP), CX;           \
	MOVQ  SI, R8;                         \
	LEAL  (const_Window-1)(SI)(CX*1), AX; \
	TESTL $(PAGE-const_Window), AX;       \
	JZ    decline

// COPY_RUN copies from R8 up to an offset in the piece, and advances R8 and DI.
#define COPY_RUN(offset) \
	VMOVDQU (R8), Y0;           \
	VMOVDQU 32(R8), Y1;         \
	VMOVDQU Y0, (DI);           \
	VMOVDQU Y1, 32(DI);         \
	SUBQ    R8, DI;             \
	LEAQ    (SI)(offset*1), R8; \
	ADDQ    R8, DI

// func encodePiece(out *scratch, piece []byte) int
TEXT ·encodePiece(SB), NOSPLIT, $0-40
	LOAD_PIECE

	// The piece must not end inside a character.
	CMPQ CX, $3
	JB   decline
	CMPB -1(SI)(CX*1), $0xC0
	JCC  decline
	CMPB -2(SI)(CX*1), $0xE0
	JCC  decline
	CMPB -3(SI)(CX*1), $0xF0
	JCC  decline

	// CHECK must object to the fourth byte of each such character, and nothing else.
	VPXOR   ZERO, ZERO, ZERO
	VMOVDQU (SI), Y0
	CHECK_WINDOW
	LEAQ    (BX*8), DX
	CMPQ    AX, DX
	JNE     decline
	TESTQ   BX, BX
	JZ      rest

character:
	TZCNTQ BX, AX
	COPY_RUN(AX)
	CMPB   3(R8), $0xBF
	JGT    decline      // the fourth byte is no continuation

	MOVBLZX (R8), AX
	MOVBLZX 1(R8), DX
	MOVWLZX 2(R8), R9
	MOVL    DX, R10
	SHRL    $4, R10                      // 10uu
	LEAL    (-0xF0*4-8-1)(R10)(AX*4), AX // wwww
	CMPL    AX, $15
	JA      decline                      // overlong, or above U+10FFFF

	MOVL R9, R10
	ANDL $0x30, R10          // yy
	ANDL $0x0F, DX           // zzzz
	SHLL $8, AX
	SHLL $18, DX
	SHLL $12, R10
	ORL  DX, AX
	ORL  R10, AX
	ORL  $0xED80A0ED, AX
	ORL  $0x30, R9
	MOVL AX, (DI)
	MOVW R9, 4(DI)

	ADDQ  $4, R8
	ADDQ  $6, DI
	BLSRQ BX, BX
	JNZ   character

rest:
	COPY_RUN(CX)
	SUBQ out+0(FP), DI
	MOVQ DI, ret+32(FP)
	VZEROUPPER
	RET

decline:
	MOVQ $0, ret+32(FP)
	VZEROUPPER
	RET

// MARK_MODIFIED sets, in Y0, each byte of the block at an offset from SI that
// starts a NUL or a surrogate.
#define MARK_MODIFIED(offset) \
	VMOVDQU  offset(SI), Y0;     \
	VMOVDQU  (offset+1)(SI), Y1; \
	VPCMPEQB xED<>(SB), Y0, Y2;  \
	VPCMPGTB x9F<>(SB), Y1, Y1;  \
	VPAND    Y1, Y2, Y2;         \
	VPCMPEQB xC0<>(SB), Y0, Y0;  \
	VPOR     Y2, Y0, Y0

// func decodePiece(out *scratch, piece []byte) int
TEXT ·decodePiece(SB), NOSPLIT, $0-40
	LOAD_PIECE
	MARK_MODIFIED(0)
	VPMOVMSKB Y0, BX
	MARK_MODIFIED(32)
	JOIN(Y0, BX)
	JZ        rest
	LEAQ      -6(CX), R11 // the last offset where a pair fits

pair:
	TZCNTQ BX, AX
	CMPQ   AX, R11
	JGT    decline
	COPY_RUN(AX)

	// Anything but a high surrogate and a low one is declined.
	MOVL    (R8), AX
	MOVWLZX 4(R8), R9
	XORL    $0xED80A0ED, AX
	XORL    $0x80B0, R9
	TESTL   $0xFFC0F0FF, AX
	JNZ     decline
	TESTL   $0xC0F0, R9
	JNZ     decline

	// What is left is the character's own bits. Move them to their places.
	MOVBLZX AH, DX
	INCL    DX              // uuuuu
	SHRL    $16, AX         // zzzzyy
	SHLL    $6, DX
	ORL     AX, DX          // uuuuuzzzzyy
	MOVL    DX, R10
	SHRL    $8, R10         // uuu
	ANDL    $0xFC, DX
	SHLL    $6, DX          // uuzzzz
	ANDL    $3, AX
	SHLL    $20, AX         // yy
	SHLL    $16, R9         // xxxx and vvvvvv
	ORL     R10, DX
	ORL     R9, AX
	ORL     DX, AX
	ORL     $0x808080F0, AX
	MOVL    AX, (DI)

	ADDQ  $6, R8
	ADDQ  $4, DI
	BLSRQ BX, BX
	BLSRQ BX, BX
	JNZ   pair

rest:
	COPY_RUN(CX)
	SUBQ out+0(FP), DI
	MOVQ DI, ret+32(FP)
	VZEROUPPER
	RET

decline:
	MOVQ $0, ret+32(FP)
	VZEROUPPER
	RET
