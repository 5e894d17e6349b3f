#include "app/Commands.h"
#include "engine/base/Error.h"
#include "engine/base/Files.h"
#include "engine/base/System.h"
#include "engine/process/OwnPrograms.h"
#include "engine/process/source/ProcessGroup.h"

#include <iostream>

int main(int argc, char** argv)
{
    using namespace warpline;
    prepareStandardStreams();
    // A person's program must meet none of the handlers below, of signals or of exceptions.
    if (const std::optional<int> status = serveAsChild({argv + 1, argv + argc}))
        return *status;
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
