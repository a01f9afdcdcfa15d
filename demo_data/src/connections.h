// What the server remembers about each client.
#pragma once

#include <map>
#include <string>

#include "mutex.h"
#include "pool.h"

struct ConnectionInfo {
    Block *buffer = nullptr;
    size_t requests = 0;
};

class ConnectionTable {
public:
    explicit ConnectionTable(Pool &pool) : pool_(pool) {}

    size_t countRequest(const std::string &peer);
    size_t closeIdleConnections(size_t minRequests);
    void closeAllConnections();

private:
    ConnectionInfo &getOrCreateConnectionInfoRecord(const std::string &peer);

    Mutex lock_;
    Pool &pool_;
    std::map<std::string, ConnectionInfo> records_;
};
