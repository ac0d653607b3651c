// Runs every kernel of the exam bank that has no fault. With an argument, it runs only the fault of that name.
#include "kernels/01.cuh"
#include "kernels/02.cuh"
#include "kernels/03.cuh"
#include "kernels/04.cuh"
#include "kernels/05.cuh"
#include "kernels/06.cuh"
#include "kernels/07.cuh"
#include "kernels/08.cuh"
#include "kernels/09.cuh"
#include "kernels/10.cuh"

int main(int argc, char** argv) {
  if (argc > 1) {
    for (const auto run : {fault_1, fault_2, fault_3, fault_4, fault_5, fault_6, fault_8, fault_9, fault_10})
      run(argv[1]);
  } else {
    for (const auto run : {lecture_1, lecture_2, lecture_3, lecture_4, lecture_5, lecture_6, lecture_7, lecture_8,
                           lecture_9, lecture_10})
      run();
  }
  finish();
}
