#include "engine/files/session/SessionFile.h"
#include "tests/grading/GradingTest.h"

#include <zip.h>

namespace warpline::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

// NOLINTBEGIN(bugprone-throwing-static-initialization): the tests join these to other text.
const std::string rightCommand = "warpline run --work 4000 --chunks 16";
const std::string wrongCommand = "warpline run --work 4000 --chunks 2";
// NOLINTEND(bugprone-throwing-static-initialization)

class Class : public GradingTest {
protected:
    /// Returns the zip's bytes.
    std::string writeZip(const std::string& name, const std::map<std::string, std::string>& files) const
    {
        zip_t* zip = zip_open(folder.file(name).c_str(), ZIP_CREATE | ZIP_TRUNCATE, nullptr);
        for (const auto& [path, bytes] : files)
            zip_file_add(zip, path.c_str(), zip_source_buffer(zip, bytes.data(), bytes.size(), 0), 0);
        zip_close(zip);
        return contentsOf(name);
    }

    /// The cells of each row that come before what was graded.
    std::vector<std::string> gradebookOf(const std::string& arguments) const
    {
        shell("$W lessons check " + arguments + " -o grades.csv");
        const std::string table = contentsOf("grades.csv");
        const std::vector<std::string_view> lines = split(trimmed(table), '\n');
        const auto columns = std::ranges::count(lines.front(), ',') - 1;
        std::vector<std::string> rows;
        for (const std::string_view line : std::span(lines).subspan(1)) {
            const std::vector<std::string_view> cells = split(line, ',');
            rows.push_back(joined({cells.begin(), cells.begin() + columns}, ","));
        }
        return rows;
    }

    void SetUp() override
    {
        write("two.lesson",
              "warpline lesson 2\nid: two\ntitle: Two\n"
              "challenge many: Cut it.\npoints: 3\nstart: work=4000 chunks=1\nfree: chunks\n"
              "goal: Have 16 kernels. | you.kernels == 16\n"
              "challenge few: Cut it less.\npoints: 2\nstart: work=4000 chunks=1\nfree: chunks\n"
              "goal: Have 2 kernels. | you.kernels == 2\n");
        write("one.lesson",
              contentsOf("two.lesson").substr(0, contentsOf("two.lesson").find("challenge few")));
    }
};

TEST_F(Class, AFileThatCannotBeReadIsCalledThatAndStopsNobody)
{
    write("outside.txt", rightCommand);
    write("class/right.txt", rightCommand);
    write("class/pdf.txt", "%PDF-1.7\n" + rightCommand);
    write("class/empty.txt", "");
    write("class/huge.txt", std::string(2 * mib, 'a'));
    write("class/binary.txt", std::string("ab\1\2\3\0\0\4", 8));
    write("class/damaged.warpline", "WARPLINE SESSION 3\nxyz");
    write("class/torn.zip", "PK\3\4torn");
    write("class/.DS_Store", "clutter");
    writeZip("class/word.docx", {{"word/document.xml", rightCommand}});
    writeZip("class/bomb.zip", {{"answer.txt", std::string(8 * mib, ' ')}});
    shell("cd class; mkfifo pipe.txt; ln -s ../outside.txt link.txt; ln -s .. up; mkdir absent");

    const Checked graded = check("one.lesson class");
    const std::map<std::string, std::string> reasons{
        {"pdf", "a PDF"},        {"empty", "is empty"},    {"huge", "more than 1 MiB"},
        {"binary", "binary"},    {"damaged", "truncated"}, {"torn", "as a zip"},
        {"word", "Word"},        {"bomb", "zip bomb"},     {"pipe", "a pipe"},
        {"link", "link out of"}, {"up", "link out of"},    {"absent", "no files"}};
    for (const auto& [student, reason] : reasons) {
        EXPECT_THAT(graded.entries.at(student).value("error", ""), HasSubstr(reason));
        EXPECT_FALSE(graded.entries.at(student).contains("student_points"));
    }
    EXPECT_TRUE(graded.passed("right"));
    EXPECT_EQ(graded.entries.size(), reasons.size() + 1);
    EXPECT_EQ(graded.status, 1);
    // A wildcard hands over the same files one by one.
    EXPECT_THAT(check("one.lesson class/*.txt").reasons("link"), HasSubstr("link out of"));
}

TEST_F(Class, EachCourseSitesZipGivesARowForEachStudent)
{
    const std::string packed = writeZip("own.zip", {{"hw/answer.txt", rightCommand}, {"__MACOSX/._a", "x"}});
    writeZip("canvas.zip", {{"student01_1001_550001_answer.txt", rightCommand},
                            {"student01_1001_550002_report.pdf", "%PDF"},
                            {"student01_1004_550003_answer.txt", wrongCommand},
                            {"student02_LATE_1002_550004_hw_1.zip", packed},
                            {"student03_1003_text.html", "<p>" + rightCommand + "</p>"}});
    EXPECT_THAT(gradebookOf("one.lesson canvas.zip"),
                ElementsAre("student01,1001,passed,3,3", "student01,1004,not passed,0,3",
                            "student02,1002,passed,3,3", "student03,1003,passed,3,3"));

    writeZip("moodle.zip", {{"Student \u00d6ne_71_assignsubmission_file_/answer.txt", rightCommand},
                            {"Student Two_72_assignsubmission_file_answer.pdf", "%PDF"},
                            {"Student Two_72_assignsubmission_onlinetext/onlinetext.html", wrongCommand}});
    EXPECT_THAT(gradebookOf("one.lesson moodle.zip"),
                ElementsAre("Student Two,72,partly graded,0,3", "Student \u00d6ne,71,passed,3,3"));

    writeZip("blackboard.zip",
             {{"HW 1_student_01_attempt_2026-01-31-23-59-00.txt", "Name: student_01\nFiles:\n answer.pdf"},
              {"HW 1_student_01_attempt_2026-01-31-23-59-00_answer.pdf", "%PDF"},
              {"HW 1_student_02_attempt_2026-01-30-08-00-00.txt", "Submission Field:\n" + rightCommand}});
    EXPECT_THAT(gradebookOf("one.lesson blackboard.zip"),
                ElementsAre("student_01,,not graded,,3", "student_02,,passed,3,3"));
}

TEST_F(Class, StudentsAreNeverMergedByAFolderOrANameThatTheyShare)
{
    writeZip("class.zip",
             {{"handed-in/cs_101_2026_a.txt", rightCommand}, {"handed-in/cs_101_2026_b.txt", wrongCommand}});
    EXPECT_THAT(gradebookOf("one.lesson class.zip"),
                ElementsAre("cs_101_2026_a,,passed,3,3", "cs_101_2026_b,,not passed,0,3"));
    write("a/answer.txt", rightCommand);
    write("b/answer.txt", wrongCommand);
    for (const std::string paths : {"a b", "a/answer.txt b/answer.txt"})
        EXPECT_THAT(gradebookOf("one.lesson " + paths),
                    ElementsAre("a/answer,,passed,3,3", "b/answer,,not passed,0,3"));
}

TEST_F(Class, AGradeThatRestsOnAGuessIsMarked)
{
    write("class/hw_2026_1001_a.txt", rightCommand);
    write("class/hw_2026_1002_b.txt", wrongCommand);
    write("class/late/student-01.txt", rightCommand);
    write("class/late/student-02.txt", wrongCommand);
    write("class/several.txt", rightCommand + "\n" + wrongCommand);
    EXPECT_THAT(gradebookOf("one.lesson class"),
                ElementsAre("hw_2026_1001_a,,passed,3,3", "hw_2026_1002_b,,not passed,0,3",
                            "late,,in doubt,3,3", "several,,in doubt,0,3"));
}

TEST_F(Class, ADotInANameIsKeptAndALooseHeaderGoesWithTheProgramsBesideIt)
{
    for (const char* name : {"student.one", "student.two.cu", "common.h"})
        write(std::string("class/") + name, "");
    const std::vector<lessons::Student> students =
        lessons::listStudents({folder.file("class")}, *lessons::loadLesson("cuda-chunks"));
    ASSERT_EQ(students.size(), 2);
    EXPECT_EQ(students.front().name, "student.one");
    EXPECT_EQ(students.back().name, "student.two");
    EXPECT_EQ(students.back().files.back().name(), "common.h");
}

TEST_F(Class, ASessionsOwnTimesCountForNothing)
{
    warpline::Run forged = *simulated("work=4000 chunks=1");
    forged.repeatTimes = {1};
    saveSession({{{std::make_shared<const warpline::Run>(forged)}}}, folder.file("forged"));
    const Checked graded = check("pipelining forged");
    EXPECT_FALSE(graded.passed("forged"));
    EXPECT_GT(graded.entries.at("forged").at("total_ns"), millisecond);
}

TEST_F(Class, PointsAddUpOverAStudentsFilesAndNoCellIsAFormula)
{
    write("class/student-01-two-many.txt", rightCommand);
    const RunPtr run = simulated("work=4000 chunks=2");
    saveSession({.runs = {{run}}, .knobs = run->experiment(), .answerTo = LessonReference{"two", {}, "few"}},
                folder.file("class/student-01-two-few.warpline"));
    write("class/student-02/mine.md", wrongCommand);
    write("class/=1+1.txt", rightCommand);
    EXPECT_THAT(gradebookOf("two.lesson class"),
                ElementsAre("'=1+1,,not passed,3,5,3,0", "student-01,,passed,5,5,3,2",
                            "student-02,,not passed,2,5,0,2"));
    EXPECT_THAT(
        contentsOf("grades.csv"),
        StartsWith(
            "\xEF\xBB\xBFstudent,id,status,points,max_points,points_many,points_few,graded,reasons\n"));
    EXPECT_THAT(contentsOf("grades.csv"), HasSubstr("Challenge many: Have 16 kernels."));

    // The grades of an earlier run are nobody's answer.
    for (int time = 0; time < 2; ++time)
        EXPECT_EQ(check("two.lesson class -o class/grades.csv").status, 0);
}

} // namespace
} // namespace warpline::test
