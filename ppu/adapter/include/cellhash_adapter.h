/* libcellhash-adapter: NIST's and SUPERCOP's hash interfaces, for any algorithm of libcellhash.
 *
 * Neither interface names an algorithm, so the harness is compiled with the name, unquoted:
 *
 *     cc -DCELLHASH_ALGORITHM=blake genKAT.c $(pkg-config --cflags --libs cellhash-adapter)
 *
 * Without that macro, the variable CELLHASH_ALGORITHM in the environment gives it. The name is one
 * that cellhash_find knows, or such a name without its size (blake, jh-r2, skein, sha, sha3), which
 * then stands for whichever size is asked for. SHAKE gives any number of whole bytes.
 *
 * CELLHASH_BACKEND in the environment may be auto, spe, cpu or gpu. Both are read at the first
 * call. Any thread may make any call. These interfaces pass one message at a time, which fills one
 * lane: use them to check results, and batches for speed.
 *
 * Harnesses seldom look at a status, so a wrong name, size or back end is also reported on standard
 * error, once.
 */
#ifndef CELLHASH_ADAPTER_H
#define CELLHASH_ADAPTER_H

#ifdef __cplusplus
#define CELLHASH_SETTING extern __attribute__((weak))
extern "C" {
#else
#define CELLHASH_SETTING __attribute__((weak))
#endif

#ifdef CELLHASH_ALGORITHM
#define CELLHASH_QUOTE(name) #name
#define CELLHASH_EXPAND_AND_QUOTE(name) CELLHASH_QUOTE(name)
CELLHASH_SETTING const char cellhash_adapter_name[] = CELLHASH_EXPAND_AND_QUOTE(CELLHASH_ALGORITHM);
#endif

#ifdef __cplusplus
}
#endif

#endif
