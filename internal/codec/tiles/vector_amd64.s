//go:build !purego

#include "textflag.h"

DATA pairs<>+0(SB)/8, $0x0607040502030001
DATA pairs<>+8(SB)/8, $0x0E0F0C0D0A0B0809
GLOBL pairs<>(SB), RODATA|NOPTR, $16

#define SWAP(offset) \
	VMOVDQU offset(SI)(AX*1), Y0; \
	VPSHUFB Y1, Y0, Y0;           \
	VMOVDQU Y0, offset(DI)(AX*1)

// func swapVector(dst, src []byte)
TEXT ·swapVector(SB), NOSPLIT, $0-48
	MOVQ           dst_base+0(FP), DI
	MOVQ           src_base+24(FP), SI
	MOVQ           src_len+32(FP), CX
	VBROADCASTI128 pairs<>(SB), Y1

	// After the first block, go on from where stores are aligned, as far as
	// whole pairs allow.
	XORQ AX, AX
	SWAP(0)
	MOVQ DI, AX
	NEGQ AX
	ANDQ $30, AX
	LEAQ -128(CX), DX

four:
	CMPQ AX, DX
	JGT  rest
	SWAP(0)
	SWAP(32)
	SWAP(64)
	SWAP(96)
	ADDQ $128, AX
	JMP  four

rest:
	SUBQ $32, CX

one:
	CMPQ AX, CX
	JGE  last
	SWAP(0)
	ADDQ $32, AX
	JMP  one

	// The last block may overlap the one before.
last:
	MOVQ CX, AX
	SWAP(0)
	VZEROUPPER
	RET
