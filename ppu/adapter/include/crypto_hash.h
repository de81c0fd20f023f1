/* ---- The interface of SUPERCOP and NaCl. The digest has crypto_hash_BYTES. That is CRYPTO_BYTES
 * if the harness is compiled with it, as in SUPERCOP's api.h, and is then a constant. Otherwise the
 * name must include a size, and it is known only at run time. */
#ifndef CELLHASH_CRYPTO_HASH_H
#define CELLHASH_CRYPTO_HASH_H

#include "cellhash_adapter.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Returns 0, or -1 with nothing written. The length is in bytes. `out` may overlap `in`. */
int crypto_hash(unsigned char *out, const unsigned char *in, unsigned long long inlen);

/* What crypto_hash writes, or 0 if it would fail for want of an algorithm. */
unsigned cellhash_adapter_digest_bytes(void);

#ifdef CRYPTO_BYTES
#define crypto_hash_BYTES CRYPTO_BYTES
CELLHASH_SETTING const unsigned cellhash_adapter_bytes = CRYPTO_BYTES;
#else
#define crypto_hash_BYTES cellhash_adapter_digest_bytes()
#endif

#define crypto_hash_IMPLEMENTATION "cellhash"
#define crypto_hash_VERSION "-"

#ifdef __cplusplus
}
#endif

#endif
