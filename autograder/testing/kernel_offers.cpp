/// @file
/// Calls kernel_offers() for the tests that are shell scripts. It succeeds if the named sandbox can work here.
#include "testing/kernel.hpp"

int main(int count, char** arguments) { return count == 2 && spanlab::kernel_offers(arguments[1]) ? 0 : 1; }
