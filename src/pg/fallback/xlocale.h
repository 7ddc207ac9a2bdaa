/* A server built against an old glibc includes this header, which glibc 2.26 merged away. */
#include <locale.h>
