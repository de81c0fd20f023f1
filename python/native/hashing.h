/* What the files that bind libcellhash share. A function that fails sets an exception, and returns
 * NULL or -1; the converters for "O&" return 0. */
#ifndef CELLHASH_HASHING_H
#define CELLHASH_HASHING_H

#include "native.h"

#include "cellhash.h"

/* ---- hashing.c */

PyObject *raise_status(cellhash_status status);
int to_engine(PyObject *object, void *engine);
int to_algorithm(PyObject *object, void *algorithm);
void *allocate(Py_ssize_t count, size_t size);

/* Makes `count` digests into bytes objects, which become the items of `list` from `first` on. */
int store_digests(PyObject *list, Py_ssize_t first, const char *digests, Py_ssize_t count,
                  Py_ssize_t size);

/* ---- signals.c. A call between these two gives CELLHASH_INTERRUPTED if a signal handler raises.
 */

typedef struct {
    PyThreadState *thread;
    cellhash_poll outer;
} unlocked;

void release_gil(unlocked *u);
void retake_gil(unlocked *u);

/* ---- modes.c. These converters fill in a cellhash_hmac_key and a cellhash_chain. */

int to_hmac_key(PyObject *object, void *key);
int to_chain(PyObject *object, void *chain);

/* ---- messages.c */

/* A row of integers, read where it lies if its type allows. */
typedef struct {
    Py_buffer view;
    int64_t *copy;
    const char *first;
    Py_ssize_t count, stride, size;
    int is_signed;
} integers;

/* The caller's messages. Their memory stays in place while the GIL is released. */
typedef struct {
    enum { OBJECTS, ROWS, OFFSETS } form;
    Py_ssize_t count;
    cellhash_message *messages; /* the slice that was last taken */
    Py_ssize_t capacity;

    PyObject *owners; /* OBJECTS: a tuple, so that no other thread can drop a message */
    Py_buffer *views; /* of the slice's objects that are not bytes */
    Py_ssize_t views_held;
    Py_buffer whole; /* ROWS and OFFSETS */
    Py_ssize_t row_stride, row_bytes;
    integers offsets, bits;
} borrowed;

/* `offsets` and `bits` may be None. Slices will have at most `capacity` messages, or all of them if
 * that is 0. Whatever this returns, give_back must follow. */
int borrow(borrowed *b, PyObject *messages, PyObject *offsets, PyObject *bits, Py_ssize_t capacity);

/* Checks and describes the slice that starts at `first`, and returns its number of messages. */
Py_ssize_t take_slice(borrowed *b, Py_ssize_t first);

/* Borrows, and takes everything as one slice. */
int borrow_all(borrowed *b, PyObject *messages, PyObject *offsets, PyObject *bits);

/* Fails if writing these bytes would change the input. */
int check_apart(borrowed *b, const char *start, Py_ssize_t size);

void give_back(borrowed *b);

/* ---- batch.c */

/* Borrows `out` for b's digests of `size` bytes. If this succeeds, the view is to be released. */
int borrow_output(Py_buffer *view, PyObject *out, borrowed *b, Py_ssize_t size);

#endif
