#include "server.h"

#include <cstdio>
#include <thread>
#include <vector>

Server::Server(size_t workers) : pool_(8, 4096), connections_(pool_), workers_(workers) {
    pool_ += workers;
}

void Server::submit(const std::string &peer, std::unique_ptr<Job> job) {
    connections_.countRequest(peer);
    queue_.push(std::move(job));
    if (queue_.backlog() > pool_.spare() && !pool_.grow())
        std::fprintf(stderr, "%s: the pool cannot grow\n", peer.c_str());
}

int Server::run() {
    if (!pool_.reserve(workers_))
        return 1;
    std::vector<std::thread> threads;
    for (size_t i = 0; i < workers_; ++i)
        threads.emplace_back([this] { drainQueue(); });
    for (std::thread &thread : threads)
        thread.join();
    return shutDown();
}

void Server::drainQueue() {
    while (std::unique_ptr<Job> job = queue_.pop())
        dispatch(*job);
}

void Server::dispatch(Job &job) {
    if (pool_.spare() < workers_)
        pool_.grow(workers_);
    recordOutcome(job.run(pool_));
}

void Server::recordOutcome(bool succeeded) {
    mutex_lock(&statsLock_);
    ++(succeeded ? succeeded_ : failed_);
    mutex_unlock(&statsLock_);
}

int Server::shutDown() {
    size_t idle = connections_.closeIdleConnections(2);
    connections_.closeAllConnections();

    mutex_lock(&statsLock_);
    std::printf("%zu done, %zu failed, %zu idle\n", succeeded_, failed_, idle);
    int status = failed_ == 0 ? 0 : 1;
    mutex_unlock(&statsLock_);
    return status;
}
