/* Loongson's multimedia instructions, under the names that GCC gives them.
 *
 * A call of a function with the attribute fp_instruction is that assembly, with the result as %0
 * and every operand in a floating register. */
#ifndef _LOONGSON_MMIINTRIN_H
#define _LOONGSON_MMIINTRIN_H

#ifndef __mips_loongson_mmi
#error "the multimedia instructions need --arch loongson3a"
#endif

#include <stdint.h>

typedef uint8_t uint8x8_t __attribute__((vector_size(8)));
typedef uint16_t uint16x4_t __attribute__((vector_size(8)));
typedef uint32_t uint32x2_t __attribute__((vector_size(8)));
typedef int8_t int8x8_t __attribute__((vector_size(8)));
typedef int16_t int16x4_t __attribute__((vector_size(8)));
typedef int32_t int32x2_t __attribute__((vector_size(8)));

#define __AS(text) __attribute__((fp_instruction(text)))
#define __MMI(result, name, type, insn) result name(type, type) __AS(#insn " %0,%1,%2");
#define __MMI_BY(type, name, count, insn) type name(type, count) __AS(#insn " %0,%1,%2");

/* Sums and differences: wrapping, then saturating. */
__MMI(uint8x8_t, paddb_u, uint8x8_t, paddb)
__MMI(int8x8_t, paddb_s, int8x8_t, paddb)
__MMI(uint16x4_t, paddh_u, uint16x4_t, paddh)
__MMI(int16x4_t, paddh_s, int16x4_t, paddh)
__MMI(uint32x2_t, paddw_u, uint32x2_t, paddw)
__MMI(int32x2_t, paddw_s, int32x2_t, paddw)
__MMI(uint64_t, paddd_u, uint64_t, paddd)
__MMI(int64_t, paddd_s, int64_t, paddd)
__MMI(uint8x8_t, psubb_u, uint8x8_t, psubb)
__MMI(int8x8_t, psubb_s, int8x8_t, psubb)
__MMI(uint16x4_t, psubh_u, uint16x4_t, psubh)
__MMI(int16x4_t, psubh_s, int16x4_t, psubh)
__MMI(uint32x2_t, psubw_u, uint32x2_t, psubw)
__MMI(int32x2_t, psubw_s, int32x2_t, psubw)
__MMI(uint64_t, psubd_u, uint64_t, psubd)
__MMI(int64_t, psubd_s, int64_t, psubd)
__MMI(int8x8_t, paddsb, int8x8_t, paddsb)
__MMI(uint8x8_t, paddusb, uint8x8_t, paddusb)
__MMI(int16x4_t, paddsh, int16x4_t, paddsh)
__MMI(uint16x4_t, paddush, uint16x4_t, paddush)
__MMI(int8x8_t, psubsb, int8x8_t, psubsb)
__MMI(uint8x8_t, psubusb, uint8x8_t, psubusb)
__MMI(int16x4_t, psubsh, int16x4_t, psubsh)
__MMI(uint16x4_t, psubush, uint16x4_t, psubush)

/* Products. */
__MMI(int16x4_t, pmullh, int16x4_t, pmullh)
__MMI(int16x4_t, pmulhh, int16x4_t, pmulhh)
__MMI(uint16x4_t, pmulhuh, uint16x4_t, pmulhuh)
__MMI(int64_t, pmuluw, uint32x2_t, pmuluw)
__MMI(int32x2_t, pmaddhw, int16x4_t, pmaddhw)

/* Comparisons give lanes of ones or zeros. pcmpgt takes even unsigned lanes as signed. */
__MMI(uint8x8_t, pcmpeqb_u, uint8x8_t, pcmpeqb)
__MMI(int8x8_t, pcmpeqb_s, int8x8_t, pcmpeqb)
__MMI(uint16x4_t, pcmpeqh_u, uint16x4_t, pcmpeqh)
__MMI(int16x4_t, pcmpeqh_s, int16x4_t, pcmpeqh)
__MMI(uint32x2_t, pcmpeqw_u, uint32x2_t, pcmpeqw)
__MMI(int32x2_t, pcmpeqw_s, int32x2_t, pcmpeqw)
__MMI(uint8x8_t, pcmpgtb_u, uint8x8_t, pcmpgtb)
__MMI(int8x8_t, pcmpgtb_s, int8x8_t, pcmpgtb)
__MMI(uint16x4_t, pcmpgth_u, uint16x4_t, pcmpgth)
__MMI(int16x4_t, pcmpgth_s, int16x4_t, pcmpgth)
__MMI(uint32x2_t, pcmpgtw_u, uint32x2_t, pcmpgtw)
__MMI(int32x2_t, pcmpgtw_s, int32x2_t, pcmpgtw)
__MMI(int16x4_t, pmaxsh, int16x4_t, pmaxsh)
__MMI(int16x4_t, pminsh, int16x4_t, pminsh)
__MMI(uint8x8_t, pmaxub, uint8x8_t, pmaxub)
__MMI(uint8x8_t, pminub, uint8x8_t, pminub)
__MMI(uint8x8_t, pavgb, uint8x8_t, pavgb)
__MMI(uint16x4_t, pavgh, uint16x4_t, pavgh)
__MMI(uint8x8_t, pasubub, uint8x8_t, pasubub)

/* ~s & t. */
__MMI(uint8x8_t, pandn_ub, uint8x8_t, pandn)
__MMI(uint16x4_t, pandn_uh, uint16x4_t, pandn)
__MMI(uint32x2_t, pandn_uw, uint32x2_t, pandn)
__MMI(int8x8_t, pandn_sb, int8x8_t, pandn)
__MMI(int16x4_t, pandn_sh, int16x4_t, pandn)
__MMI(int32x2_t, pandn_sw, int32x2_t, pandn)
__MMI(uint64_t, pandn_ud, uint64_t, pandn)
__MMI(int64_t, pandn_sd, int64_t, pandn)

/* Packing, interleaving and inserting. */
__MMI(int16x4_t, packsswh, int32x2_t, packsswh)
__MMI(int8x8_t, packsshb, int16x4_t, packsshb)
__MMI(uint8x8_t, packushb, uint16x4_t, packushb)
__MMI(uint8x8_t, punpcklbh_u, uint8x8_t, punpcklbh)
__MMI(int8x8_t, punpcklbh_s, int8x8_t, punpcklbh)
__MMI(uint16x4_t, punpcklhw_u, uint16x4_t, punpcklhw)
__MMI(int16x4_t, punpcklhw_s, int16x4_t, punpcklhw)
__MMI(uint32x2_t, punpcklwd_u, uint32x2_t, punpcklwd)
__MMI(int32x2_t, punpcklwd_s, int32x2_t, punpcklwd)
__MMI(uint8x8_t, punpckhbh_u, uint8x8_t, punpckhbh)
__MMI(int8x8_t, punpckhbh_s, int8x8_t, punpckhbh)
__MMI(uint16x4_t, punpckhhw_u, uint16x4_t, punpckhhw)
__MMI(int16x4_t, punpckhhw_s, int16x4_t, punpckhhw)
__MMI(uint32x2_t, punpckhwd_u, uint32x2_t, punpckhwd)
__MMI(int32x2_t, punpckhwd_s, int32x2_t, punpckhwd)
__MMI(uint16x4_t, pinsrh_0_u, uint16x4_t, pinsrh_0)
__MMI(int16x4_t, pinsrh_0_s, int16x4_t, pinsrh_0)
__MMI(uint16x4_t, pinsrh_1_u, uint16x4_t, pinsrh_1)
__MMI(int16x4_t, pinsrh_1_s, int16x4_t, pinsrh_1)
__MMI(uint16x4_t, pinsrh_2_u, uint16x4_t, pinsrh_2)
__MMI(int16x4_t, pinsrh_2_s, int16x4_t, pinsrh_2)
__MMI(uint16x4_t, pinsrh_3_u, uint16x4_t, pinsrh_3)
__MMI(int16x4_t, pinsrh_3_s, int16x4_t, pinsrh_3)

/* Shifts, and the half with a given number. */
__MMI_BY(uint16x4_t, psllh_u, uint8_t, psllh)
__MMI_BY(int16x4_t, psllh_s, uint8_t, psllh)
__MMI_BY(uint32x2_t, psllw_u, uint8_t, psllw)
__MMI_BY(int32x2_t, psllw_s, uint8_t, psllw)
__MMI_BY(uint16x4_t, psrlh_u, uint8_t, psrlh)
__MMI_BY(int16x4_t, psrlh_s, uint8_t, psrlh)
__MMI_BY(uint32x2_t, psrlw_u, uint8_t, psrlw)
__MMI_BY(int32x2_t, psrlw_s, uint8_t, psrlw)
__MMI_BY(uint16x4_t, psrah_u, uint8_t, psrah)
__MMI_BY(int16x4_t, psrah_s, uint8_t, psrah)
__MMI_BY(uint32x2_t, psraw_u, uint8_t, psraw)
__MMI_BY(int32x2_t, psraw_s, uint8_t, psraw)
__MMI_BY(uint16x4_t, pextrh_u, int, pextrh)
__MMI_BY(int16x4_t, pextrh_s, int, pextrh)

/* The first argument of pshufh is ignored. */
uint16x4_t pshufh_u(uint16x4_t, uint16x4_t, uint8_t) __AS("pshufh %0,%2,%3");
int16x4_t pshufh_s(int16x4_t, int16x4_t, uint8_t) __AS("pshufh %0,%2,%3");

/* Over all the bytes: their signs, their sum, and the sum of their distances. */
uint8x8_t pmovmskb_u(uint8x8_t) __AS("pmovmskb %0,%1");
int8x8_t pmovmskb_s(int8x8_t) __AS("pmovmskb %0,%1");
uint16x4_t biadd(uint8x8_t) __AS("biadd %0,%1");
uint16x4_t psadbh(uint8x8_t, uint8x8_t) __AS("pasubub %0,%1,%2\nbiadd %0,%0");

/* What the compiler uses for operators on vectors. */
__MMI(uint8x8_t, __vector_and, uint8x8_t, and)
__MMI(uint8x8_t, __vector_or, uint8x8_t, or)
__MMI(uint8x8_t, __vector_xor, uint8x8_t, xor)
__MMI(uint8x8_t, __vector_add8, uint8x8_t, paddb)
__MMI(uint8x8_t, __vector_add16, uint8x8_t, paddh)
__MMI(uint8x8_t, __vector_add32, uint8x8_t, paddw)
__MMI(uint8x8_t, __vector_sub8, uint8x8_t, psubb)
__MMI(uint8x8_t, __vector_sub16, uint8x8_t, psubh)
__MMI(uint8x8_t, __vector_sub32, uint8x8_t, psubw)
__MMI(uint8x8_t, __vector_mul16, uint8x8_t, pmullh)
__MMI_BY(uint8x8_t, __vector_shl16, int, psllh)
__MMI_BY(uint8x8_t, __vector_shl32, int, psllw)
__MMI_BY(uint8x8_t, __vector_shr16, int, psrlh)
__MMI_BY(uint8x8_t, __vector_shr32, int, psrlw)
__MMI_BY(uint8x8_t, __vector_shr16s, int, psrah)
__MMI_BY(uint8x8_t, __vector_shr32s, int, psraw)

#undef __AS
#undef __MMI
#undef __MMI_BY

#define __builtin_loongson_biadd biadd
#define __builtin_loongson_packsshb packsshb
#define __builtin_loongson_packsswh packsswh
#define __builtin_loongson_packushb packushb
#define __builtin_loongson_paddb_s paddb_s
#define __builtin_loongson_paddb_u paddb_u
#define __builtin_loongson_paddd_s paddd_s
#define __builtin_loongson_paddd_u paddd_u
#define __builtin_loongson_paddh_s paddh_s
#define __builtin_loongson_paddh_u paddh_u
#define __builtin_loongson_paddsb paddsb
#define __builtin_loongson_paddsh paddsh
#define __builtin_loongson_paddusb paddusb
#define __builtin_loongson_paddush paddush
#define __builtin_loongson_paddw_s paddw_s
#define __builtin_loongson_paddw_u paddw_u
#define __builtin_loongson_pandn_sb pandn_sb
#define __builtin_loongson_pandn_sd pandn_sd
#define __builtin_loongson_pandn_sh pandn_sh
#define __builtin_loongson_pandn_sw pandn_sw
#define __builtin_loongson_pandn_ub pandn_ub
#define __builtin_loongson_pandn_ud pandn_ud
#define __builtin_loongson_pandn_uh pandn_uh
#define __builtin_loongson_pandn_uw pandn_uw
#define __builtin_loongson_pasubub pasubub
#define __builtin_loongson_pavgb pavgb
#define __builtin_loongson_pavgh pavgh
#define __builtin_loongson_pcmpeqb_s pcmpeqb_s
#define __builtin_loongson_pcmpeqb_u pcmpeqb_u
#define __builtin_loongson_pcmpeqh_s pcmpeqh_s
#define __builtin_loongson_pcmpeqh_u pcmpeqh_u
#define __builtin_loongson_pcmpeqw_s pcmpeqw_s
#define __builtin_loongson_pcmpeqw_u pcmpeqw_u
#define __builtin_loongson_pcmpgtb_s pcmpgtb_s
#define __builtin_loongson_pcmpgtb_u pcmpgtb_u
#define __builtin_loongson_pcmpgth_s pcmpgth_s
#define __builtin_loongson_pcmpgth_u pcmpgth_u
#define __builtin_loongson_pcmpgtw_s pcmpgtw_s
#define __builtin_loongson_pcmpgtw_u pcmpgtw_u
#define __builtin_loongson_pextrh_s pextrh_s
#define __builtin_loongson_pextrh_u pextrh_u
#define __builtin_loongson_pinsrh_0_s pinsrh_0_s
#define __builtin_loongson_pinsrh_0_u pinsrh_0_u
#define __builtin_loongson_pinsrh_1_s pinsrh_1_s
#define __builtin_loongson_pinsrh_1_u pinsrh_1_u
#define __builtin_loongson_pinsrh_2_s pinsrh_2_s
#define __builtin_loongson_pinsrh_2_u pinsrh_2_u
#define __builtin_loongson_pinsrh_3_s pinsrh_3_s
#define __builtin_loongson_pinsrh_3_u pinsrh_3_u
#define __builtin_loongson_pmaddhw pmaddhw
#define __builtin_loongson_pmaxsh pmaxsh
#define __builtin_loongson_pmaxub pmaxub
#define __builtin_loongson_pminsh pminsh
#define __builtin_loongson_pminub pminub
#define __builtin_loongson_pmovmskb_s pmovmskb_s
#define __builtin_loongson_pmovmskb_u pmovmskb_u
#define __builtin_loongson_pmulhh pmulhh
#define __builtin_loongson_pmulhuh pmulhuh
#define __builtin_loongson_pmullh pmullh
#define __builtin_loongson_pmuluw pmuluw
#define __builtin_loongson_psadbh psadbh
#define __builtin_loongson_psllh_s psllh_s
#define __builtin_loongson_psllh_u psllh_u
#define __builtin_loongson_psllw_s psllw_s
#define __builtin_loongson_psllw_u psllw_u
#define __builtin_loongson_psrah_s psrah_s
#define __builtin_loongson_psrah_u psrah_u
#define __builtin_loongson_psraw_s psraw_s
#define __builtin_loongson_psraw_u psraw_u
#define __builtin_loongson_psrlh_s psrlh_s
#define __builtin_loongson_psrlh_u psrlh_u
#define __builtin_loongson_psrlw_s psrlw_s
#define __builtin_loongson_psrlw_u psrlw_u
#define __builtin_loongson_psubb_s psubb_s
#define __builtin_loongson_psubb_u psubb_u
#define __builtin_loongson_psubd_s psubd_s
#define __builtin_loongson_psubd_u psubd_u
#define __builtin_loongson_psubh_s psubh_s
#define __builtin_loongson_psubh_u psubh_u
#define __builtin_loongson_psubsb psubsb
#define __builtin_loongson_psubsh psubsh
#define __builtin_loongson_psubusb psubusb
#define __builtin_loongson_psubush psubush
#define __builtin_loongson_psubw_s psubw_s
#define __builtin_loongson_psubw_u psubw_u
#define __builtin_loongson_punpckhbh_s punpckhbh_s
#define __builtin_loongson_punpckhbh_u punpckhbh_u
#define __builtin_loongson_punpckhhw_s punpckhhw_s
#define __builtin_loongson_punpckhhw_u punpckhhw_u
#define __builtin_loongson_punpckhwd_s punpckhwd_s
#define __builtin_loongson_punpckhwd_u punpckhwd_u
#define __builtin_loongson_punpcklbh_s punpcklbh_s
#define __builtin_loongson_punpcklbh_u punpcklbh_u
#define __builtin_loongson_punpcklhw_s punpcklhw_s
#define __builtin_loongson_punpcklhw_u punpcklhw_u
#define __builtin_loongson_punpcklwd_s punpcklwd_s
#define __builtin_loongson_punpcklwd_u punpcklwd_u
#define __builtin_loongson_pshufh_u(...) pshufh_u((uint16x4_t){0}, __VA_ARGS__)
#define __builtin_loongson_pshufh_s(...) pshufh_s((int16x4_t){0}, __VA_ARGS__)

#endif
