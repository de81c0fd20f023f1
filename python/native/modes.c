/* HMAC keys, chains and Merkle trees. A key is a capsule, which is wiped when it is freed. */
#include "hashing.h"

static const char KEY[] = "cellhash.hmac_key";

int to_hmac_key(PyObject *object, void *key)
{
    const cellhash_hmac_key *held = PyCapsule_GetPointer(object, KEY);
    if (held)
        *(cellhash_hmac_key *)key = *held;
    return held != NULL;
}

static void discard_key(cellhash_hmac_key *key)
{
    cellhash_wipe(key, sizeof *key);
    PyMem_Free(key);
}

static void close_key(PyObject *capsule) { discard_key(PyCapsule_GetPointer(capsule, KEY)); }

static PyObject *prepare_key(PyObject *module, PyObject *arguments)
{
    cellhash_engine *engine;
    const cellhash_algorithm *algorithm;
    Py_buffer secret;
    PyObject *capsule = NULL;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "O&O&y*", to_engine, &engine, to_algorithm, &algorithm,
                          &secret))
        return NULL;
    cellhash_hmac_key *key = allocate(1, sizeof *key);
    if (key) {
        unlocked gil;
        release_gil(&gil);
        const cellhash_status status =
            cellhash_hmac_prepare(engine, key, algorithm, secret.buf, (size_t)secret.len);
        retake_gil(&gil);
        capsule = status == CELLHASH_OK ? PyCapsule_New(key, KEY, close_key) : raise_status(status);
        if (!capsule)
            discard_key(key);
    }
    PyBuffer_Release(&secret);
    return capsule;
}

static PyObject *wipe_key(PyObject *module, PyObject *capsule)
{
    cellhash_hmac_key *key = PyCapsule_GetPointer(capsule, KEY);
    (void)module;
    cellhash_wipe(key, sizeof *key);
    return key ? Py_NewRef(Py_None) : NULL;
}

int to_chain(PyObject *object, void *chain)
{
    const char *name = PyUnicode_AsUTF8AndSize(object, NULL);
    const cellhash_status status = name ? cellhash_find_chain(name, chain) : CELLHASH_OK;
    if (status != CELLHASH_OK)
        raise_status(status);
    return name && status == CELLHASH_OK;
}

static PyObject *find_chain(PyObject *module, PyObject *name)
{
    cellhash_chain chain;
    (void)module;
    if (!to_chain(name, &chain))
        return NULL;
    PyObject *names = PyList_New((Py_ssize_t)chain.stages);
    for (size_t s = 0; names && s < chain.stages; s++) {
        PyObject *stage = PyUnicode_FromString(cellhash_name(chain.stage[s]));
        if (!stage || PyList_SetItem(names, (Py_ssize_t)s, stage) < 0)
            Py_CLEAR(names);
    }
    return names ? Py_BuildValue("Nn", names, (Py_ssize_t)chain.digest_bytes) : NULL;
}

/* The nodes lie end to end, and the result is the root or the next level. */
static PyObject *merkle(PyObject *module, PyObject *arguments)
{
    cellhash_engine *engine;
    cellhash_chain chain;
    Py_ssize_t size;
    Py_buffer nodes;
    int odd, to_root;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "O&O&ny*ip", to_engine, &engine, to_chain, &chain, &size,
                          &nodes, &odd, &to_root))
        return NULL;
    const Py_ssize_t count = size > 0 ? nodes.len / size : 0;
    PyObject *result = PyBytes_FromStringAndSize(NULL, to_root ? size : (count + 1) / 2 * size);
    if (result) {
        char *to = PyBytes_AsString(result);
        chain.digest_bytes = (size_t)size;
        unlocked gil;
        release_gil(&gil);
        const cellhash_status status = (to_root ? cellhash_merkle_root : cellhash_merkle_level)(
            engine, &chain, nodes.buf, (size_t)count, (cellhash_odd_node)odd, to);
        retake_gil(&gil);
        if (status != CELLHASH_OK) {
            Py_CLEAR(result);
            raise_status(status);
        }
    }
    PyBuffer_Release(&nodes);
    return result;
}

static PyMethodDef functions[] = {
    {"prepare_key", prepare_key, METH_VARARGS, NULL},
    {"wipe_key", wipe_key, METH_O, NULL},
    {"find_chain", find_chain, METH_O, NULL},
    {"merkle", merkle, METH_VARARGS, NULL},
    {NULL, NULL, 0, NULL},
};

int native_add_modes(PyObject *module) { return PyModule_AddFunctions(module, functions); }
