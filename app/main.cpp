#include "app/Commands.h"
#include "engine/base/Error.h"
#include "engine/base/Files.h"
#include "engine/base/System.h"
#include "engine/process/sandbox/Inside.h"
#include "engine/process/source/ProcessGroup.h"
#include "engine/recorder/child/Child.h"
#include "engine/recorder/child/Protocol.h"

#include <iostream>

int main(int argc, char** argv)
{
    using namespace warpline;
    reserveStandardStreams();
    // A person's program must meet none of the handlers below, of signals or of exceptions.
    if (argc == 3 && argv[1] == recorder::child::commandName)
        recorder::child::runChild(argv[2]);
    if (argc == 2 && argv[1] == sandbox::commandName)
        return sandbox::serveJob();
    try {
        ignoreWriteSignals();
        onTermination([] {
            killProcessGroups();
            removeTemporaryFiles();
        });
        return static_cast<int>(app::dispatch({argv + 1, argv + argc}));
    } catch (const std::exception& thrown) {
        const Error error = asError(thrown);
        std::cerr << "warpline: " << error.what() << '\n';
        return static_cast<int>(error.kind() == ErrorKind::Usage ? app::ExitStatus::WrongUsage
                                                                 : app::ExitStatus::Failed);
    }
}
