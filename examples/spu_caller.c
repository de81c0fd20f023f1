/* An SPU program that hashes records in its own local store, and then their digests.
 *
 *     spu-gcc -O2 -I"$PREFIX/spu/include" spu_caller.c -L"$PREFIX/spu/lib" -lcellhash_spu
 *     cellhash sim a.out
 */
#include <cellhash_spu.h>
#include <stdio.h>
#include <string.h>

enum { RECORDS = 16, RECORD_BYTES = 4096, DIGEST_BYTES = 32 };

static unsigned char records[RECORDS][RECORD_BYTES], digests[RECORDS][DIGEST_BYTES];

int main(void)
{
    const cellhash_spu_algorithm *sha3 = &cellhash_spu_sha3_256;
    const cellhash_spu_message all_digests = {digests, 8 * sizeof digests};
    unsigned char top[DIGEST_BYTES];
    for (int i = 0; i < RECORDS; i++)
        memset(records[i], i, RECORD_BYTES);

    if (cellhash_spu_hash_array(sha3, records, RECORD_BYTES, RECORD_BYTES, RECORDS, digests,
                                DIGEST_BYTES) != CELLHASH_SPU_OK ||
        cellhash_spu_hash_many(sha3, &all_digests, 1, top, DIGEST_BYTES) != CELLHASH_SPU_OK)
        return 1;

    for (int i = 0; i < DIGEST_BYTES; i++)
        printf("%02x%s", top[i], i + 1 < DIGEST_BYTES ? "" : "\n");
    return 0;
}
