/* The benchmark's inner loops. libcellhash and a peer's library are called from C in the same way,
 * on messages that were described beforehand, so neither is charged for the interpreter. */
#include "hashing.h"

#include <time.h>
#ifdef __linux__
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>
#endif

/* A batch this large can take long enough for Ctrl-C to matter. */
enum { POLLED_BYTES = 1 << 20 };

#ifndef BALANCED /* whether the SPU images went through the balancer */
#define BALANCED 1
#endif
#ifdef __clang__
#define COMPILER "clang " __clang_version__
#elif defined __GNUC__
#define COMPILER "gcc " __VERSION__
#else
#define COMPILER "unknown"
#endif

/* docs/benchmarks.md defines both. */
typedef int single_function(unsigned char *out, const unsigned char *in, unsigned long long inlen);
typedef int batch_function(unsigned char *out, const unsigned char *const *in,
                           const unsigned long long *inlen, size_t count);

static double now(void)
{
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return (double)t.tv_sec + 1e-9 * (double)t.tv_nsec;
}

static PyObject *time_engine(PyObject *module, PyObject *arguments)
{
    cellhash_engine *engine;
    const cellhash_algorithm *algorithm;
    PyObject *data, *offsets, *out, *result = NULL;
    Py_ssize_t calls;
    Py_buffer digests;
    borrowed b;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "O&O&OOOn", to_engine, &engine, to_algorithm, &algorithm,
                          &data, &offsets, &out, &calls))
        return NULL;
    const size_t size = cellhash_digest_bytes(algorithm);
    if (borrow_all(&b, data, offsets, Py_None) == 0 &&
        borrow_output(&digests, out, &b, (Py_ssize_t)size) == 0) {
        cellhash_status status = CELLHASH_OK;
        unlocked gil;
        release_gil(&gil);
        if (b.whole.len < POLLED_BYTES) /* as a C program would call it */
            cellhash_set_poll(gil.outer);
        const double started = now();
        for (Py_ssize_t call = 0; call < calls && status == CELLHASH_OK; call++)
            status = cellhash_hash_many(engine, algorithm, b.messages, (size_t)b.count, digests.buf,
                                        size);
        const double seconds = now() - started;
        retake_gil(&gil);
        result = status == CELLHASH_OK ? PyFloat_FromDouble(seconds) : raise_status(status);
        PyBuffer_Release(&digests);
    }
    give_back(&b);
    return result;
}

typedef struct {
    union {
        void *address;
        single_function *single;
        batch_function *batch;
    } function;
    int batched;
    const unsigned char **starts;
    unsigned long long *lengths;
    size_t count, digest_bytes;
} peer_call;

static int describe(peer_call *p, const borrowed *b)
{
    p->count = (size_t)b->count;
    if (!(p->starts = allocate(b->count, sizeof *p->starts)) ||
        !(p->lengths = allocate(b->count, sizeof *p->lengths)))
        return -1;
    for (size_t i = 0; i < p->count; i++) {
        p->starts[i] = b->messages[i].data;
        p->lengths[i] = b->messages[i].bits / 8;
    }
    return 0;
}

static int call_peer(const peer_call *p, unsigned char *out)
{
    if (p->batched)
        return p->function.batch(out, p->starts, p->lengths, p->count);
    int status = 0;
    for (size_t i = 0; i < p->count && !status; i++)
        status = p->function.single(out + i * p->digest_bytes, p->starts[i], p->lengths[i]);
    return status;
}

/* Returns the seconds taken, and the first result of the peer's that was not 0. */
static PyObject *time_peer(PyObject *module, PyObject *arguments)
{
    peer_call p = {0};
    const cellhash_algorithm *algorithm;
    PyObject *address, *data, *offsets, *out, *result = NULL;
    Py_ssize_t calls;
    Py_buffer digests;
    borrowed b;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "OpO&OOOn", &address, &p.batched, to_algorithm, &algorithm,
                          &data, &offsets, &out, &calls))
        return NULL;
    if (!(p.function.address = PyLong_AsVoidPtr(address)))
        return PyErr_Occurred() ? NULL : PyErr_Format(PyExc_ValueError, "the function is null");
    p.digest_bytes = cellhash_digest_bytes(algorithm);
    if (borrow_all(&b, data, offsets, Py_None) == 0 && describe(&p, &b) == 0 &&
        borrow_output(&digests, out, &b, (Py_ssize_t)p.digest_bytes) == 0) {
        int status = 0;
        PyThreadState *thread = PyEval_SaveThread();
        const double started = now();
        for (Py_ssize_t call = 0; call < calls && !status; call++)
            status = call_peer(&p, digests.buf);
        const double seconds = now() - started;
        PyEval_RestoreThread(thread);
        result = Py_BuildValue("di", seconds, status);
        PyBuffer_Release(&digests);
    }
    PyMem_Free(p.starts);
    PyMem_Free(p.lengths);
    give_back(&b);
    return result;
}

/* Returns a descriptor, or -1. Reading it gives this thread's events outside the kernel, and the
 * nanoseconds over which they were counted. */
static PyObject *open_counter(PyObject *module, PyObject *arguments)
{
    unsigned type, number;
    long descriptor = -1;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "II", &type, &number))
        return NULL;
#ifdef __linux__
    struct perf_event_attr event = {.type = type,
                                    .size = sizeof event,
                                    .config = number,
                                    .read_format = PERF_FORMAT_TOTAL_TIME_RUNNING,
                                    .exclude_kernel = 1,
                                    .exclude_hv = 1};
    descriptor = syscall(SYS_perf_event_open, &event, 0, -1, -1, 0UL);
#endif
    return PyLong_FromLong(descriptor);
}

/* The seconds for a chain of so many instructions, each of which waits a cycle for the one before.
 * That holds on x86-64 and AArch64; elsewhere the result is None. */
static PyObject *time_chain(PyObject *module, PyObject *argument)
{
    const size_t cycles = PyLong_AsSize_t(argument);
    (void)module;
    if (PyErr_Occurred())
        return NULL;
#if defined __x86_64__ || defined __aarch64__
#ifdef __x86_64__
#define TWO_CYCLES "add %0, %1\n xor %1, %0\n"
#else
#define TWO_CYCLES "add %1, %1, %0\n eor %0, %0, %1\n"
#endif
    size_t a = cycles, b = 1;
    const double started = now();
    for (size_t done = 0; done < cycles; done += 100)
        __asm__ volatile(".rept 50\n" TWO_CYCLES ".endr" : "+r"(a), "+r"(b) : : "cc");
    return PyFloat_FromDouble(now() - started);
#else
    (void)cycles;
    return Py_NewRef(Py_None);
#endif
}

static PyMethodDef functions[] = {
    {"time_chain", time_chain, METH_O, NULL},
    {"open_counter", open_counter, METH_VARARGS, NULL},
    {"time_engine", time_engine, METH_VARARGS, NULL},
    {"time_peer", time_peer, METH_VARARGS, NULL},
    {NULL, NULL, 0, NULL},
};

int native_add_timing(PyObject *module)
{
    if (PyModule_AddStringConstant(module, "compiler", COMPILER) < 0 ||
        PyModule_AddIntConstant(module, "balanced", BALANCED) < 0)
        return -1;
    return PyModule_AddFunctions(module, functions);
}
