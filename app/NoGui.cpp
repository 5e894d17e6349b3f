#include "app/Gui.h"
#include "engine/base/Error.h"

namespace warpline::app {

std::string windowToolkit()
{
    return {};
}

bool answersForSsh()
{
    return false;
}

ExitStatus askForSsh(const std::string& /*prompt*/)
{
    return ExitStatus::Failed;
}

ExitStatus openWindow(const std::optional<std::string>& /*file*/, const std::optional<RemoteHost>& /*remote*/)
{
    fail(ErrorKind::Usage,
         "This program was built without Qt, so it has no window. See \"warpline --help\".");
}

ExitStatus openWindow(const SourceProgram& /*source*/, const std::optional<RemoteHost>& /*remote*/)
{
    fail(ErrorKind::Usage,
         "This program was built without Qt, so it has no window. \"warpline run FILE.cu\" needs none.");
}

void requirePictures()
{
    fail(ErrorKind::Usage, "This program was built without Qt, so it cannot draw pictures.");
}

void savePicture(const std::string& /*path*/, const PictureOptions& /*look*/,
                 const Correlation& /*correlation*/)
{
    requirePictures();
}

void savePicture(const std::string& /*path*/, const PictureOptions& /*look*/,
                 const std::vector<NamedResult>& /*runs*/, const ResultPtr& /*baseline*/)
{
    requirePictures();
}

void savePicture(const std::string& /*path*/, const PictureOptions& /*look*/, const NamedResult& /*recorded*/,
                 const WhatIf& /*whatIf*/)
{
    requirePictures();
}

void savePicture(const std::string& /*path*/, const PictureOptions& /*look*/, const Request& /*base*/,
                 const SweepData& /*sweep*/)
{
    requirePictures();
}

} // namespace warpline::app
