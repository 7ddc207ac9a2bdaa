/* conda-forge's server headers include this header of an old glibc, which 2.26 merged away. */
#include <locale.h>
