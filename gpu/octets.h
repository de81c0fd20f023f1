/* Fugue's and Grøstl's headers ask for this name. On a GPU they use the same kind of table. */
#include "aes.h"
