#include "queue.h"

void JobQueue::push(std::unique_ptr<Job> job) {
    mutex_lock(&lock_);
    jobs_.push_back(std::move(job));
    mutex_unlock(&lock_);
}

std::unique_ptr<Job> JobQueue::pop() {
    mutex_lock(&lock_);
    if (jobs_.empty()) {
        mutex_unlock(&lock_);
        return nullptr;
    }
    std::unique_ptr<Job> job = std::move(jobs_.front());
    jobs_.pop_front();
    mutex_unlock(&lock_);
    return job;
}

size_t JobQueue::backlog() {
    mutex_lock(&lock_);
    size_t waiting = jobs_.size();
    mutex_unlock(&lock_);
    return waiting;
}
