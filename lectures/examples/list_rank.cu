// Lecture 2: how far is each node of a linked list from its end? One thread can walk the list, or all can jump.
// The argument `in-place` makes a mistake.
#include <spanlab/driver.cuh>

#include "example.cuh"

using Add = spanlab::Counted<spanlab::ops::Add>;  // a + b, which the emulator counts as work

constexpr unsigned n = 1024;
constexpr unsigned block_size = 256;
constexpr unsigned nowhere = n;

struct Link {
  unsigned next;  // a later node, or nowhere
  unsigned hops;  // how many links of the original list it covers
};

// One thread follows the links, and notes each node's distance from the head.
__global__ void walk(const Link* links, unsigned head, unsigned* from_head, Add add) {
  unsigned distance = 0;
  for (unsigned node = head; node != nowhere; node = links[node].next) {
    from_head[node] = distance;
    distance = add(distance, links[node].hops);
  }
}

// Every node joins its own link with the link of the node that it points to.
__global__ void jump(const Link* before, Link* after, Add add) {
  const unsigned node = blockIdx.x * block_size + threadIdx.x;
  Link link = before[node];
  if (link.next != nowhere) {
    const Link onward = before[link.next];
    link = {onward.next, add(link.hops, onward.hops)};
  }
  after[node] = link;
}

// Returns whichever of the two arrays has the last round's links.
Link* jump_to_the_end(Link* links, Link* spare) {
  for (unsigned reach = 1; reach < n; reach *= 2) {
    jump<<<n / block_size, block_size>>>(links, spare, Add{});
    Link* const written = spare;
    spare = links;
    links = written;
  }
  return links;
}

/// The list visits the nodes in this order, which an odd multiplier makes a permutation.
unsigned node_at(unsigned place) { return place * 397 % n; }

int main(int argc, char** argv) {
  const Managed<Link> links(n);
  const Managed<Link> spare(n);
  const Managed<unsigned> from_head(n);
  for (unsigned place = 0; place + 1 < n; ++place) links[node_at(place)] = {node_at(place + 1), 1};
  links[node_at(n - 1)] = {nowhere, 0};
  if (asked_for("in-place", argc, argv)) {
    jump<<<n / block_size, block_size>>>(links.data(), links.data(), Add{});
    finish();
    return 0;
  }

  walk<<<1, 1>>>(links.data(), node_at(0), from_head.data(), Add{});
  const Link* const ranked = jump_to_the_end(links.data(), spare.data());
  finish();
  bool agree = true;
  for (unsigned node = 0; node < n; ++node) agree &= ranked[node].hops + from_head[node] == n - 1;
  std::printf("The two %s.\n", agree ? "agree" : "disagree");
  return agree ? 0 : 1;
}
