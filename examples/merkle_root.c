/* The Keccak-256 Merkle root, as Ethereum computes one, of the 32-byte leaves on standard input.
 *
 *     cc merkle_root.c $(pkg-config --cflags --libs cellhash) -o merkle_root
 *     head -c 64 /dev/zero | ./merkle_root
 */
#include <cellhash.h>
#include <stdio.h>
#include <stdlib.h>

enum { NODE_BYTES = 32 };

/* All of standard input, or null. */
static unsigned char *read_input(size_t *size)
{
    unsigned char *data = NULL, *larger;
    *size = 0;
    for (size_t room = 4096; room && (larger = realloc(data, room)) != NULL; room *= 2) {
        data = larger;
        *size += fread(data + *size, 1, room - *size, stdin);
        if (ferror(stdin))
            break;
        if (*size < room)
            return data;
    }
    free(data);
    return NULL;
}

int main(void)
{
    size_t size;
    unsigned char *leaves = read_input(&size), root[NODE_BYTES];
    if (!leaves || size % NODE_BYTES) {
        fprintf(stderr, "cannot read the input as leaves of %d bytes\n", NODE_BYTES);
        free(leaves);
        return 1;
    }
    cellhash_chain keccak;
    cellhash_engine *engine = NULL;
    const int failed = cellhash_find_chain("keccak-256", &keccak) ||
                       cellhash_open(&engine, CELLHASH_AUTO, 0) ||
                       cellhash_merkle_root(engine, &keccak, leaves, size / NODE_BYTES,
                                            CELLHASH_ODD_PROMOTE, root);
    if (failed)
        fprintf(stderr, "%s\n", cellhash_error());
    for (int i = 0; !failed && i < NODE_BYTES; i++)
        printf("%02x%s", root[i], i + 1 < NODE_BYTES ? "" : "\n");
    cellhash_close(engine);
    free(leaves);
    return failed;
}
