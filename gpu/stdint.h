/* Stands in for the C library's while a core is flattened. The language supplies the types. */
#define UINT64_C(value) ((uint64_t)(value))
#define UINT32_MAX 0xffffffffu
#define UINT64_MAX (~UINT64_C(0))
