#pragma once

#include "engine/lessons/RunReader.h"

#include <set>

namespace warpline::lessons {

/// Builds a Lesson from the fields of its file.
class LessonReader {
public:
    LessonReader(int format, std::filesystem::path folder, NsysExporter exporter);

    void read(const Field& field);
    /// `end` is the file's last line.
    Lesson finish(SourceLocation end) &&;

private:
    /// How often a key may stand in a file.
    enum class Count : std::uint8_t { Any, OnceInLesson, OnceInPart, OncePerName };
    struct Key {
        std::string_view name;
        void (*read)(LessonReader& reader, const Field& field);
        Count count = Count::Any;
        /// The first format that has it.
        int format = 1;
    };
    static std::span<const Key> keys();
    const Key& keyOf(const Field& field) const;
    void requireNew(const Field& field, Count count);

    void show(const Field& field);
    void addPage(const Field& field, PageKind kind);
    void addQuestion(const Field& field);
    void addChoice(const Field& field);
    void setAnswer(const Field& field);
    void addHint(const Field& field);
    void addChallenge(const Field& field);
    void setPoints(const Field& field);
    void setStart(const Field& field);
    void setFree(const Field& field);
    void setSolution(const Field& field);

    /// These return what the fields are about, and throw an Error where nothing of the kind stands above.
    Question& question(const Field& field);
    Challenge& challenge(const Field& field);
    ProgramRules& programRules(const Field& field);
    void finishChallenge(Challenge& finished) const;
    void finishPage(Page& page) const;

    int m_format;
    RunReader m_runs;
    Lesson m_lesson;
    /// The keys that have been read, in the lesson and in its latest question or challenge.
    std::set<std::string> m_seen;
    std::set<std::string> m_seenInPart;
    /// What the next pages show.
    Page m_page;
    /// The kind of the latest question, challenge or introduction.
    PageKind m_part = PageKind::Introduction;
};

} // namespace warpline::lessons
