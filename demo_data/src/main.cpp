// A small job server: queues a few jobs and works through them.
#include <memory>
#include <vector>

#include "job.h"
#include "server.h"

static bool selfTest() {
    Pool pool(1, 4);
    ChecksumJob probe("ping");
    ResizeJob tooLarge({64});
    if (tooLarge.run(pool))
        return false;
    // Twice, to show that the block came back.
    return probe.run(pool) && probe.run(pool);
}

static void submitSamples(Server &server) {
    auto resize = std::make_unique<ResizeJob>(std::vector<size_t>{16, 32});
    server.submit("10.0.0.7", std::make_unique<ChecksumJob>("hello"));
    server.submit("10.0.0.7", std::make_unique<RetryJob>(std::move(resize)));
    server.submit("10.0.0.9", std::make_unique<ChecksumJob>("goodbye"));
}

int main() {
    if (!selfTest())
        return 2;
    Server server(4);
    submitSamples(server);
    return server.run();
}
