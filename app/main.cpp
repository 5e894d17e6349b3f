#include "app/Commands.h"
#include "engine/base/Error.h"
#include "engine/base/Files.h"
#include "engine/base/System.h"

#include <iostream>

int main(int argc, char** argv)
{
    using namespace warpline;
    reserveStandardStreams();
    ignoreWriteSignals();
    onTermination(removeTemporaryFiles);
    try {
        return static_cast<int>(app::dispatch({argv + 1, argv + argc}));
    } catch (const std::exception& thrown) {
        const Error error = asError(thrown);
        std::cerr << "warpline: " << error.what() << '\n';
        return static_cast<int>(error.kind() == ErrorKind::Usage ? app::ExitStatus::WrongUsage
                                                                 : app::ExitStatus::Failed);
    }
}
