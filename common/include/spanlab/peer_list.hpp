/// @file
/// The library peers that a program was linked with. peers.cuh defines them.
#pragma once

#include <vector>

#include <spanlab/call.hpp>

namespace spanlab {

struct Peer {
  const char* name;
  const char* problem;
  bool (*call)(const Call&);  ///< as call_task()
};

inline std::vector<Peer>& peer_list() {
  static std::vector<Peer> peers;
  return peers;
}

/// Returns true, so that a constant's initialiser can call it before main().
inline bool add_peer(const Peer& peer) {
  peer_list().push_back(peer);
  return true;
}

}  // namespace spanlab
