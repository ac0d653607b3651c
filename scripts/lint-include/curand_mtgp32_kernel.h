// clang's CUDA wrapper includes this header of cuRAND, which a small toolkit lacks. Nothing here uses it.
