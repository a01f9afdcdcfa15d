// Jobs waiting for a worker, first in, first out.
#pragma once

#include <deque>
#include <memory>

#include "job.h"
#include "mutex.h"

class JobQueue {
public:
    void push(std::unique_ptr<Job> job);
    std::unique_ptr<Job> pop();
    size_t backlog();

private:
    Mutex lock_;
    std::deque<std::unique_ptr<Job>> jobs_;
};
