// Fixed-size blocks, handed out and taken back without touching the heap.
#pragma once

#include <cstddef>
#include <vector>

#include "mutex.h"

struct Block {
    char bytes[256];
};

class Pool {
public:
    Pool(size_t initial, size_t limit);
    ~Pool();

    // Each returns false if the pool cannot grow within its limit.
    bool grow();
    bool grow(size_t blocks);
    [[nodiscard]] bool reserve(size_t n) { return spare() >= n || grow(n); }

    [[nodiscard]] Block *acquire();
    void release(Block *block);
    Pool &operator+=(size_t blocks);

    size_t spare();
    size_t capacity();
    void compact();

private:
    Mutex lock_;
    std::vector<Block *> slabs_;
    std::vector<Block *> free_;
    size_t capacity_ = 0;
    size_t limit_;
};
