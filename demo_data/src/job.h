// The work that clients can ask for.
#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "pool.h"

class Job {
public:
    virtual ~Job() = default;
    virtual bool run(Pool &pool) = 0;
};

class ChecksumJob : public Job {
public:
    explicit ChecksumJob(std::string payload) : payload_(std::move(payload)) {}
    bool run(Pool &pool) override;

private:
    std::string payload_;
};

class ResizeJob : public Job {
public:
    explicit ResizeJob(std::vector<size_t> steps) : steps_(std::move(steps)) {}
    bool run(Pool &pool) override;

private:
    std::vector<size_t> steps_;
};

class RetryJob : public Job {
public:
    explicit RetryJob(std::unique_ptr<Job> inner) : inner_(std::move(inner)) {}
    bool run(Pool &pool) override;

private:
    std::unique_ptr<Job> inner_;
};
