#include "pool.h"

#include <algorithm>
#include <functional>
#include <stdexcept>

Pool::Pool(size_t initial, size_t limit) : limit_(limit) {
    if (!grow(initial))
        throw std::length_error("pool cannot grow to its first size");
}

Pool::~Pool() {
    mutex_lock(&lock_);
    for (Block *slab : slabs_)
        delete[] slab;
    mutex_unlock(&lock_);
}

bool Pool::grow() {
    // Double if there is room, else grow by one block.
    size_t doubled = std::max<size_t>(capacity(), 8);
    return grow(doubled) || grow(1);
}

bool Pool::grow(size_t blocks) {
    mutex_lock(&lock_);
    if (capacity_ + blocks > limit_) {
        mutex_unlock(&lock_);
        return false;
    }
    Block *slab = new Block[blocks];
    slabs_.push_back(slab);
    for (size_t i = 0; i < blocks; ++i)
        free_.push_back(&slab[i]);
    capacity_ += blocks;
    mutex_unlock(&lock_);
    return true;
}

Block *Pool::acquire() {
    do {
        mutex_lock(&lock_);
        if (!free_.empty()) {
            Block *block = free_.back();
            free_.pop_back();
            mutex_unlock(&lock_);
            return block;
        }
        mutex_unlock(&lock_);
    } while (grow());
    return nullptr;
}

void Pool::release(Block *block) {
    mutex_lock(&lock_);
    free_.push_back(block);
    mutex_unlock(&lock_);
}

Pool &Pool::operator+=(size_t blocks) {
    if (!grow(blocks))
        throw std::length_error("pool is at its limit");
    return *this;
}

size_t Pool::spare() {
    mutex_lock(&lock_);
    size_t blocks = free_.size();
    mutex_unlock(&lock_);
    return blocks;
}

size_t Pool::capacity() {
    mutex_lock(&lock_);
    size_t blocks = capacity_;
    mutex_unlock(&lock_);
    return blocks;
}

void Pool::compact() {
    mutex_lock(&lock_);
    std::sort(free_.begin(), free_.end(), std::greater<Block *>());
    mutex_unlock(&lock_);
}
