/* What SUPERCOP defines on the command line, for C and assembly. */
#define CRYPTO_NAMESPACETOP crypto_kem
#define _CRYPTO_NAMESPACETOP _crypto_kem
#define CRYPTO_NAMESPACE(name) crypto_kem_##name
#define _CRYPTO_NAMESPACE(name) _crypto_kem_##name
#define CRYPTO_SHARED_NAMESPACE(name) crypto_kem_shared_##name
#define _CRYPTO_SHARED_NAMESPACE(name) _crypto_kem_shared_##name
#define CRYPTO_ALIGN(bytes) __attribute__((aligned(bytes)))
