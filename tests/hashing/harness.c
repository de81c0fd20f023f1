/* A harness that knows only NIST's and SUPERCOP's interfaces: harness BITS
 *
 * For each line "LENGTH HEX" it prints the digest from Hash, once Init, Update and Final have
 * agreed with it. With BITS 0 it calls crypto_hash, in place. A status is printed as a number. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "SHA3api_ref.h"
#include "crypto_hash.h"

static BitSequence message[1024], digest[1024], again[1024];

static int through_nist(int bits, DataLength length)
{
    hashState state, copy;
    const DataLength half = length / 16 * 8;
    const HashReturn status = Hash(bits, message, length, digest);
    if (Init(&state, bits) != status)
        return 100;
    if (status != SUCCESS)
        return Update(&state, message, 8) == FAIL && Final(&state, again) == FAIL ? (int)status
                                                                                  : 101;
    if (Update(&state, message, half) != SUCCESS)
        return 102;
    copy = state;
    memset(&state, 0xff, sizeof state);
    if (Update(&copy, message + half / 8, length - half) != SUCCESS ||
        Final(&copy, again) != SUCCESS || memcmp(digest, again, (size_t)bits / 8) != 0)
        return 103;
    /* Nothing may follow a partial byte, and the refusal must not go unnoticed. */
    return length % 8 && (Update(&copy, message, 8) != FAIL || Final(&copy, again) != FAIL) ? 104
                                                                                            : 0;
}

int main(int argc, char **argv)
{
    static char line[2 * sizeof message];
    const int bits = argc == 2 ? (int)strtol(argv[1], NULL, 10) : 0;
    while (fgets(line, sizeof line, stdin)) {
        char *hex;
        const DataLength length = strtoull(line, &hex, 10);
        for (size_t i = 0; 8 * i < length; i++) {
            const char pair[3] = {hex[1 + 2 * i], hex[2 + 2 * i], 0};
            digest[i] = message[i] = (BitSequence)strtol(pair, NULL, 16);
        }
        const int status =
            bits ? through_nist(bits, length) : crypto_hash(digest, digest, length / 8);
        if (status)
            printf("%d", status);
        for (int i = 0; !status && i < (bits ? bits / 8 : (int)crypto_hash_BYTES); i++)
            printf("%02x", digest[i]);
        putchar('\n');
    }
    return 0;
}
