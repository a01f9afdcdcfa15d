// A spin lock, for critical sections that last a few instructions.
#pragma once

#include <atomic>
#include <thread>

struct Mutex {
    std::atomic_flag held = ATOMIC_FLAG_INIT;
};

inline void mutex_lock(Mutex *mutex) {
    while (mutex->held.test_and_set(std::memory_order_acquire))
        std::this_thread::yield();
}

inline void mutex_unlock(Mutex *mutex) {
    mutex->held.clear(std::memory_order_release);
}
