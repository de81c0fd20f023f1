/* ---- The interface of NIST's SHA-3 competition. Lengths are in bits, and a partial last byte
 * holds its bits at the top. Only the last Update may end in one. */
#ifndef CELLHASH_SHA3API_REF_H
#define CELLHASH_SHA3API_REF_H

#include <cellhash.h>

#include "cellhash_adapter.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef unsigned char BitSequence;
typedef unsigned long long DataLength;

/* The submissions spell the last in both ways. */
typedef enum { SUCCESS = 0, FAIL = 1, BAD_HASHLEN = 2, BAD_HASHBITLEN = 2 } HashReturn;

/* It may be copied, and holds nothing that needs freeing. */
typedef struct {
    int hashbitlen;
    cellhash_stream stream;
} hashState;

/* After a call has failed, so does every Update and Final until the next Init. */
HashReturn Init(hashState *state, int hashbitlen);
HashReturn Update(hashState *state, const BitSequence *data, DataLength databitlen);
HashReturn Final(hashState *state, BitSequence *hashval);
HashReturn Hash(int hashbitlen, const BitSequence *data, DataLength databitlen,
                BitSequence *hashval);

#ifdef __cplusplus
}
#endif

#endif
