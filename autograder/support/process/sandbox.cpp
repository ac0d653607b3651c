#include "support/process/sandbox.hpp"

namespace spanlab::process {

std::string Sandbox::name() const {
  switch (kind) {
    case Kind::bubblewrap: return "bubblewrap";
    case Kind::landlock: return "landlock";
    case Kind::none: break;
  }
  return "none";
}

}  // namespace spanlab::process
