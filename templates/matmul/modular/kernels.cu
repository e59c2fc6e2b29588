/* f64 and c128 products from exact products of bytes (the second scheme of Ozaki, Uchino and
 * Imamura). Each line, a row of A or a column of B, is scaled by a power of two and rounded to
 * integers. Their product is taken modulo several coprime numbers on the int8 tensor cores, and
 * rebuilt by the Chinese remainder theorem.
 *
 *     A, B --> ranges --> magnitudes --> [int8 product] --> worst ratio --> decide
 *                                                                              |
 *          for each block of C:   residues --> [int8 products] --> combine <---+ so many moduli
 *                                                         [plain product] <----+ or none
 *
 * Rounding the lines is the only error before the result's own rounding. decide.cu bounds it. */

#include "combine.cu"
#include "decide.cu"
#include "lines.cu"
