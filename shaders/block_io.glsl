// The six block load and store algorithms known from NVIDIA's CUB, for a tile of ROWS x WIDTH
// 32-bit words that may hang over the edge of its matrix. The build names one as ALGORITHM.
//
// Each of the THREADS threads holds ITEMS words. Word i of thread t is the tile's word
//   blocked        t * ITEMS + i
//   striped        i * THREADS + t
//   warp-striped   striped within the part that the thread's subgroup would hold if blocked
//
//   ALGORITHM                   in memory      in the thread   exchange through `scratch`
//   direct                      blocked        blocked
//   striped                     striped        striped
//   vectorize                   blocked, x4    blocked
//   transpose                   striped        blocked         the whole workgroup at once
//   warp_transpose              warp-striped   blocked         each subgroup in its own part
//   warp_transpose_timesliced   warp-striped   blocked         one subgroup at a time, in one part
//
// The kernel declares `scratch`, and read_word, read_vector, write_word and write_vector. As with
// CUB, it must put a barrier between two uses of `scratch`.

#define ALGORITHM_direct 1
#define ALGORITHM_striped 2
#define ALGORITHM_vectorize 3
#define ALGORITHM_transpose 4
#define ALGORITHM_warp_transpose 5
#define ALGORITHM_warp_transpose_timesliced 6
const uint CHOSEN = JOIN(ALGORITHM_, ALGORITHM);  // An unknown name fails to compile here.
#define USES(name) (CHOSEN == ALGORITHM_##name)

#define THREAD (gl_SubgroupID * LANES + gl_SubgroupInvocationID)
#define FOR_ITEMS for (uint i = 0; i < ITEMS; ++i)

// Which matrix a tile belongs to, where it starts, and how much of it exists.
struct Window {
  uint matrix;
  uint start, pitch;
  uint rows, width;
};

uint in_thread(uint i) { return USES(striped) ? i * THREADS + THREAD : THREAD * ITEMS + i; }

uint in_memory(uint i) {
  if (USES(direct) || USES(vectorize)) return THREAD * ITEMS + i;
  if (USES(striped) || USES(transpose)) return i * THREADS + THREAD;
  return (gl_SubgroupID * ITEMS + i) * LANES + gl_SubgroupInvocationID;
}

bool exists(Window window, uint word) {
  return word / WIDTH < window.rows && word % WIDTH < window.width;
}

uint address(Window window, uint word) {
  return window.start + word / WIDTH * window.pitch + word % WIDTH;
}

// Vectors need a whole, aligned tile. Any other moves word by word.
bool can_vectorize(Window window) {
  return USES(vectorize) && (ITEMS | WIDTH | window.start | window.pitch) % 4 == 0 &&
         window.rows >= ROWS && window.width >= WIDTH;
}

// Rearranges the items from their order in memory to their order in threads, or back.
void exchange(inout uint items[ITEMS], bool loading) {
  if (USES(transpose) || USES(warp_transpose)) {
    FOR_ITEMS scratch[loading ? in_memory(i) : in_thread(i)] = items[i];
    if (USES(transpose)) barrier(); else SUBGROUP_BARRIER;
    FOR_ITEMS items[i] = scratch[loading ? in_thread(i) : in_memory(i)];
  } else if (USES(warp_transpose_timesliced)) {
    const uint part = gl_SubgroupID * LANES * ITEMS;
    for (uint turn = 0; turn < SUBGROUPS; ++turn) {
      if (gl_SubgroupID == turn) {
        FOR_ITEMS scratch[(loading ? in_memory(i) : in_thread(i)) - part] = items[i];
        SUBGROUP_BARRIER;
        FOR_ITEMS items[i] = scratch[(loading ? in_thread(i) : in_memory(i)) - part];
      }
      barrier();
    }
  }
}

// Words outside the matrix become `fallback`.
void block_load(Window window, uint fallback, out uint items[ITEMS]) {
  if (can_vectorize(window)) {
    for (uint i = 0; i + 4 <= ITEMS; i += 4) {
      const uvec4 vector = read_vector(window.matrix, address(window, in_memory(i)) / 4);
      for (uint j = 0; j < 4; ++j) items[i + j] = vector[j];
    }
    return;
  }
  FOR_ITEMS {
    const uint word = in_memory(i);
    items[i] = exists(window, word) ? read_word(window.matrix, address(window, word)) : fallback;
  }
  exchange(items, true);
}

// Words outside the matrix are not written, and the caller's items stay as they are.
void block_store(Window window, const uint payload[ITEMS]) {
  uint items[ITEMS];
  FOR_ITEMS items[i] = payload[i];
  if (can_vectorize(window)) {
    for (uint i = 0; i + 4 <= ITEMS; i += 4) {
      write_vector(window.matrix, address(window, in_memory(i)) / 4,
                   uvec4(items[i], items[i + 1], items[i + 2], items[i + 3]));
    }
    return;
  }
  exchange(items, false);
  FOR_ITEMS {
    const uint word = in_memory(i);
    if (exists(window, word)) write_word(window.matrix, address(window, word), items[i]);
  }
}
