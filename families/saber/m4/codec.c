/* Encoding and sampling, a word at a time. */
#include "codec_widths.h"
#include "m4/binomial.h"

#define DECODE_WORDS(f, bytes, d) unpack_words(f->c, bytes, N, d, true)

DEFINE_SIGNED_CODECS(pack_words, DECODE_WORDS)

void sample_binomial(poly *f, const uint8_t *bytes)
{
    binomial_words(f->c, bytes, N, MU / 2);
}
