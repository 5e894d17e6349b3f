#pragma once

#include "engine/lessons/Lesson.h"
#include "engine/lessons/grading/SubmittedFile.h"

namespace warpline::lessons {

/// What a Student calls the file in which Blackboard lists an attempt. It also holds what was typed in.
constexpr std::string_view receiptName = "Blackboard receipt.txt";

struct Student {
    std::string name;
    /// A course site's number for the student, where its file names have one.
    std::string id = {};
    /// The inner path of each is the name that the student gave it, without what a course site added.
    std::vector<SubmittedFile> files = {};
};

/// Groups what was handed in by student. Each path is a file, the folder of a class, or its zip. One that
/// cannot be opened becomes a file that says so. The lesson's own file and `gradebook` are left out of a
/// folder.
std::vector<Student> listStudents(const std::vector<std::string>& paths, const Lesson& lesson,
                                  const std::filesystem::path& gradebook = {});

} // namespace warpline::lessons
