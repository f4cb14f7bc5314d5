/* The declassify of ct.h, under SUPERCOP's and PQClean's name. */
#ifndef KEMRIG_SUPERCOP_DECLASSIFY_H
#define KEMRIG_SUPERCOP_DECLASSIFY_H

#ifdef KEMRIG_RUNNER
void kemrig_declassify(void *, __SIZE_TYPE__);
#define crypto_declassify(value, length) kemrig_declassify((void *)(value), length)
#else
#define crypto_declassify(value, length) ((void)(value), (void)(length))
#endif

#endif
