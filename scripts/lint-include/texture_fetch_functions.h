// The CUDA wrapper of clang 21 and older includes this header, which CUDA 13 no longer has. Nothing here uses it.
