#include "job.h"

#include <cstdio>

[[nodiscard]] static unsigned checksum(const char *a, size_t length) {
    unsigned sum = 0;
    for (size_t i = 0; i < length; ++i)
        sum = sum * 31 + static_cast<unsigned char>(a[i]);
    return sum;
}

static bool growInSteps(Pool &pool, const size_t *a, size_t count) {
    for (size_t i = 0; i < count; ++i) {
        if (!pool.grow(a[i]))
            return false;
    }
    return true;
}

bool ChecksumJob::run(Pool &pool) {
    Block *scratch = pool.acquire();
    if (!scratch)
        return false;
    size_t length = payload_.copy(scratch->bytes, sizeof scratch->bytes);
    std::printf("checksum %08x\n", checksum(scratch->bytes, length));
    pool.release(scratch);
    return true;
}

bool ResizeJob::run(Pool &pool) {
    return growInSteps(pool, steps_.data(), steps_.size());
}

bool RetryJob::run(Pool &pool) {
    if (inner_->run(pool))
        return true;
    // Most jobs fail for want of memory: grow, then try once more.
    return pool.grow() && inner_->run(pool);
}
