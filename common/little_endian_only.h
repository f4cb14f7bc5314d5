/* For code that views the same bytes as lanes of several widths. */
#ifndef KEMRIG_LITTLE_ENDIAN_ONLY_H
#define KEMRIG_LITTLE_ENDIAN_ONLY_H

#if !defined(__BYTE_ORDER__) || __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "this variant is for little-endian processors; the variant ref serves either byte order"
#endif

#endif
