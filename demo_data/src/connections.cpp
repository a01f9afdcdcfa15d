#include "connections.h"

// The caller holds the table's lock.
ConnectionInfo &ConnectionTable::getOrCreateConnectionInfoRecord(const std::string &peer) {
    if (auto known = records_.find(peer); known != records_.end())
        return known->second;

    // Clients arrive in bursts, so grow ahead of them.
    if (pool_.spare() < 2 && !pool_.grow(16))
        pool_.grow();
    ConnectionInfo &record = records_[peer];
    record.buffer = pool_.acquire();
    return record;
}

size_t ConnectionTable::countRequest(const std::string &peer) {
    mutex_lock(&lock_);
    size_t requests = ++getOrCreateConnectionInfoRecord(peer).requests;
    mutex_unlock(&lock_);
    return requests;
}

size_t ConnectionTable::closeIdleConnections(size_t minRequests) {
    size_t closed = 0;
    mutex_lock(&lock_);
    for (auto entry = records_.begin(); entry != records_.end();) {
        if (entry->second.requests >= minRequests) {
            ++entry;
            continue;
        }
        if (entry->second.buffer)
            pool_.release(entry->second.buffer);
        entry = records_.erase(entry);
        ++closed;
    }
    mutex_unlock(&lock_);
    return closed;
}

void ConnectionTable::closeAllConnections() {
    mutex_lock(&lock_);
    for (auto &[peer, record] : records_) {
        if (record.buffer)
            pool_.release(record.buffer);
    }
    records_.clear();
}
