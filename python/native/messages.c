/* Borrowing messages from Python without copying them: as objects, as the rows of an array, or as
 * one buffer cut at offsets. They are described a slice at a time, which bounds the memory used. */
#include "hashing.h"

#include <string.h>

/* ---- Offsets and lengths */

/* False, and no exception, if the object has no buffer with so many dimensions. */
static int view_array(Py_buffer *view, PyObject *object, int dimensions)
{
    if (!PyObject_CheckBuffer(object))
        return 0;
    if (PyObject_GetBuffer(object, view, PyBUF_RECORDS_RO) < 0)
        PyErr_Clear();
    else if (view->ndim == dimensions)
        return 1;
    else
        PyBuffer_Release(view);
    view->obj = NULL;
    return 0;
}

static int view_integers(integers *row, PyObject *object)
{
    if (!view_array(&row->view, object, 1))
        return 0;
    const char *format = row->view.format ? row->view.format : "B";
    if (*format && strchr(PY_LITTLE_ENDIAN ? "@=<" : "@=>!", *format))
        format++;
    if (strlen(format) != 1 || !strchr("bhilqnBHILQN", *format) || row->view.itemsize > 8) {
        PyBuffer_Release(&row->view);
        return 0;
    }
    row->first = row->view.buf;
    row->count = row->view.shape[0];
    row->size = row->view.itemsize;
    row->stride = row->view.strides ? row->view.strides[0] : row->size;
    row->is_signed = *format >= 'a';
    return 1;
}

static int copy_integers(integers *row, PyObject *tuple, const char *name)
{
    row->count = PyTuple_Size(tuple);
    if (!(row->copy = allocate(row->count, sizeof *row->copy)))
        return -1;
    row->first = (const char *)row->copy;
    row->size = row->stride = sizeof *row->copy;
    row->is_signed = 1;
    for (Py_ssize_t i = 0; i < row->count; i++) {
        PyObject *item = PyTuple_GetItem(tuple, i);
        int overflow;
        if (!PyIndex_Check(item)) {
            PyErr_Format(PyExc_TypeError, "%s[%zd] must be an integer, not %R", name, i,
                         (PyObject *)Py_TYPE(item));
            return -1;
        }
        row->copy[i] = PyLong_AsLongLongAndOverflow(item, &overflow);
        if (overflow)
            PyErr_Format(PyExc_ValueError, "%s[%zd] is out of range", name, i);
        if (row->copy[i] == -1 && PyErr_Occurred())
            return -1;
    }
    return 0;
}

static int borrow_integers(integers *row, PyObject *object, const char *name)
{
    if (view_integers(row, object))
        return 0;
    PyObject *tuple = PySequence_Tuple(object);
    if (!tuple)
        return -1;
    const int result = copy_integers(row, tuple, name);
    Py_DECREF(tuple);
    return result;
}

/* An unsigned value of 2^63 or more comes out negative, and is refused as such. */
static inline long long integer_at(const integers *row, Py_ssize_t i)
{
    const char *at = row->first + i * row->stride;
    union {
        int64_t s64;
        int32_t s32;
        uint32_t u32;
        int16_t s16;
        uint16_t u16;
    } value;
    switch (row->size) {
    case 8:
        memcpy(&value, at, 8);
        return value.s64;
    case 4:
        memcpy(&value, at, 4);
        return row->is_signed ? (long long)value.s32 : (long long)value.u32;
    case 2:
        memcpy(&value, at, 2);
        return row->is_signed ? value.s16 : value.u16;
    default:
        return row->is_signed ? *(const signed char *)at : *(const unsigned char *)at;
    }
}

static void give_back_integers(integers *row)
{
    PyBuffer_Release(&row->view);
    PyMem_Free(row->copy);
}

/* ---- The three forms */

static int open_objects(borrowed *b, PyObject *iterable)
{
    Py_buffer view;
    b->form = OBJECTS;
    /* Its items would be taken for messages, though they are one message's bytes or numbers. */
    if (view_array(&view, iterable, 1)) {
        const char *refusal = "messages must be several messages; put a single one in a list";
        if (view.format && strchr(view.format, 's'))
            refusal = "fixed-width strings may or may not end in their zero bytes: pass "
                      "array.tolist() for text, or array.view('u1').reshape(len(array), -1) for "
                      "whole records";
        else if (view.format && strchr(view.format, 'O'))
            refusal = NULL;
        PyBuffer_Release(&view);
        if (refusal) {
            PyErr_SetString(PyExc_TypeError, refusal);
            return -1;
        }
    }
    if (!(b->owners = PySequence_Tuple(iterable)))
        return -1;
    b->count = PyTuple_Size(b->owners);
    return 0;
}

static void release_views(borrowed *b)
{
    while (b->views_held)
        PyBuffer_Release(&b->views[--b->views_held]);
}

static int take_objects(borrowed *b, Py_ssize_t first, Py_ssize_t count)
{
    release_views(b);
    for (Py_ssize_t i = 0; i < count; i++) {
        PyObject *item = PyTuple_GetItem(b->owners, first + i);
        char *data;
        Py_ssize_t size;
        if (PyBytes_CheckExact(item)) {
            PyBytes_AsStringAndSize(item, &data, &size);
        } else {
            if (PyUnicode_Check(item) ||
                !PyObject_CheckBuffer(item)) { /* NumPy's strings are buffers too */
                PyErr_Format(PyExc_TypeError, "message %zd must be bytes-like, not %R%s", first + i,
                             (PyObject *)Py_TYPE(item),
                             PyUnicode_Check(item) ? "; encode it first" : "");
                return -1;
            }
            if (!b->views && !(b->views = allocate(b->capacity, sizeof *b->views)))
                return -1;
            if (PyObject_GetBuffer(item, &b->views[b->views_held], PyBUF_SIMPLE) < 0)
                return -1;
            data = b->views[b->views_held].buf;
            size = b->views[b->views_held++].len;
        }
        b->messages[i] = (cellhash_message){data, 8 * (uint64_t)size};
    }
    return 0;
}

static int refuse_pointers(const Py_buffer *view)
{
    if (!view->format || strcmp(view->format, "O") != 0)
        return 0;
    PyErr_SetString(PyExc_TypeError, "the array holds Python objects, not the messages' bytes");
    return -1;
}

static int open_rows(borrowed *b)
{
    const Py_buffer *array = &b->whole;
    b->form = ROWS;
    b->count = array->shape[0];
    b->row_bytes = array->shape[1] * array->itemsize;
    b->row_stride = array->strides ? array->strides[0] : b->row_bytes;
    if (array->strides && b->count && array->shape[1] > 1 && array->strides[1] != array->itemsize) {
        PyErr_SetString(PyExc_ValueError, "each row of the array must be contiguous");
        return -1;
    }
    return refuse_pointers(array);
}

static int take_rows(borrowed *b, Py_ssize_t first, Py_ssize_t count)
{
    const char *rows = b->whole.buf;
    const Py_ssize_t stride = b->row_stride;
    const uint64_t bits = 8 * (uint64_t)b->row_bytes;
    for (Py_ssize_t i = 0; i < count; i++)
        b->messages[i] = (cellhash_message){rows + (first + i) * stride, bits};
    return 0;
}

static int bad_offset(const borrowed *b, Py_ssize_t i, long long offset, long long least)
{
    if (offset < 0 || offset > b->whole.len)
        PyErr_Format(PyExc_ValueError, "offsets[%zd] is %lld, outside the buffer of %zd bytes", i,
                     offset, b->whole.len);
    else
        PyErr_Format(PyExc_ValueError, "offsets[%zd] is %lld, less than the %lld before it", i,
                     offset, least);
    return -1;
}

static int open_offsets(borrowed *b, PyObject *buffer, PyObject *offsets)
{
    b->form = OFFSETS;
    if (!PyObject_CheckBuffer(buffer)) {
        PyErr_Format(PyExc_TypeError, "with offsets, messages must be one buffer, not %R",
                     (PyObject *)Py_TYPE(buffer));
        return -1;
    }
    if (PyObject_GetBuffer(buffer, &b->whole, PyBUF_C_CONTIGUOUS | PyBUF_FORMAT) < 0 ||
        refuse_pointers(&b->whole) < 0 || borrow_integers(&b->offsets, offsets, "offsets") < 0)
        return -1;
    if (!b->offsets.count) {
        PyErr_SetString(PyExc_ValueError, "offsets is empty; n messages need n + 1 offsets");
        return -1;
    }
    b->count = b->offsets.count - 1;
    const long long start = integer_at(&b->offsets, 0);
    return start < 0 || start > b->whole.len ? bad_offset(b, 0, start, 0) : 0;
}

/* Each offset is checked as it is used, since another thread may be changing them. */
static int take_offsets(borrowed *b, Py_ssize_t first, Py_ssize_t count)
{
    const char *data = b->whole.buf;
    long long start = 0;
    for (Py_ssize_t i = 0; i <= count; i++) {
        const long long end = integer_at(&b->offsets, first + i);
        if (end < start || end > b->whole.len)
            return bad_offset(b, first + i, end, start);
        if (i)
            b->messages[i - 1] = (cellhash_message){data + start, 8 * (uint64_t)(end - start)};
        start = end;
    }
    return 0;
}

/* ---- Any form */

int borrow(borrowed *b, PyObject *messages, PyObject *offsets, PyObject *bits, Py_ssize_t capacity)
{
    *b = (borrowed){0};
    const int opened = offsets != Py_None                   ? open_offsets(b, messages, offsets)
                       : view_array(&b->whole, messages, 2) ? open_rows(b)
                                                            : open_objects(b, messages);
    if (opened < 0 || (bits != Py_None && borrow_integers(&b->bits, bits, "bits") < 0))
        return -1;
    if (bits != Py_None && b->bits.count != b->count) {
        PyErr_Format(PyExc_ValueError, "there are %zd messages but %zd lengths", b->count,
                     b->bits.count);
        return -1;
    }
    b->capacity = capacity > 0 && capacity < b->count ? capacity : b->count;
    return (b->messages = allocate(b->capacity, sizeof *b->messages)) ? 0 : -1;
}

static int shorten(borrowed *b, Py_ssize_t first, Py_ssize_t count)
{
    for (Py_ssize_t i = 0; i < count; i++) {
        const long long wanted = integer_at(&b->bits, first + i);
        if (wanted < 0 || (uint64_t)wanted > b->messages[i].bits) {
            PyErr_Format(PyExc_ValueError,
                         "message %zd has %llu bits, so its length cannot be %lld", first + i,
                         (unsigned long long)b->messages[i].bits, wanted);
            return -1;
        }
        b->messages[i].bits = (uint64_t)wanted;
    }
    return 0;
}

Py_ssize_t take_slice(borrowed *b, Py_ssize_t first)
{
    const Py_ssize_t count = b->count - first < b->capacity ? b->count - first : b->capacity;
    const int taken = b->form == OBJECTS ? take_objects(b, first, count)
                      : b->form == ROWS  ? take_rows(b, first, count)
                                         : take_offsets(b, first, count);
    return taken < 0 || (b->bits.count && shorten(b, first, count) < 0) ? -1 : count;
}

int borrow_all(borrowed *b, PyObject *messages, PyObject *offsets, PyObject *bits)
{
    return borrow(b, messages, offsets, bits, 0) < 0 || take_slice(b, 0) < 0 ? -1 : 0;
}

void give_back(borrowed *b)
{
    release_views(b);
    PyMem_Free(b->views);
    PyMem_Free(b->messages);
    Py_XDECREF(b->owners);
    PyBuffer_Release(&b->whole);
    give_back_integers(&b->offsets);
    give_back_integers(&b->bits);
}

/* ---- Overlap */

typedef struct {
    uintptr_t start, end;
} span;

/* From the lowest to the highest byte of `count` items. */
static span span_of(const void *first, Py_ssize_t count, Py_ssize_t stride, Py_ssize_t size)
{
    if (!count || !size)
        return (span){0, 0};
    const uintptr_t a = (uintptr_t)first, z = a + (uintptr_t)((count - 1) * stride);
    return (span){stride < 0 ? z : a, (stride < 0 ? a : z) + (uintptr_t)size};
}

static int meet(span a, span b) { return a.start < b.end && b.start < a.end; }

static int meets_integers(span output, const integers *row)
{
    return meet(output, span_of(row->first, row->count, row->stride, row->size));
}

int check_apart(borrowed *b, const char *start, Py_ssize_t size)
{
    const span output = span_of(start, 1, 0, size);
    if (meets_integers(output, &b->offsets) || meets_integers(output, &b->bits)) {
        PyErr_SetString(PyExc_ValueError, "out overlaps the offsets or the lengths");
        return -1;
    }
    const span array = b->form == ROWS
                           ? span_of(b->whole.buf, b->count, b->row_stride, b->row_bytes)
                           : span_of(b->whole.buf, 1, 0, b->whole.len);
    if (b->form != OBJECTS && !meet(output, array))
        return 0;
    for (Py_ssize_t first = 0, count; first < b->count; first += count) {
        if ((count = take_slice(b, first)) < 0)
            return -1;
        for (Py_ssize_t i = 0; i < count; i++) {
            const cellhash_message m = b->messages[i];
            if (meet(output, span_of(m.data, 1, 0, (Py_ssize_t)((m.bits + 7) / 8)))) {
                PyErr_Format(PyExc_ValueError, "out overlaps message %zd", first + i);
                return -1;
            }
        }
    }
    return 0;
}
