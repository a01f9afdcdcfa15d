// Takes jobs from clients and shares them among worker threads.
#pragma once

#include <memory>
#include <string>

#include "connections.h"
#include "queue.h"

class Server {
public:
    explicit Server(size_t workers);

    void submit(const std::string &peer, std::unique_ptr<Job> job);
    int run();

private:
    void drainQueue();
    void dispatch(Job &job);
    void recordOutcome(bool succeeded);
    int shutDown();

    Pool pool_;
    ConnectionTable connections_;
    JobQueue queue_;
    size_t workers_;

    Mutex statsLock_;
    size_t succeeded_ = 0;
    size_t failed_ = 0;
};
