#include "ui/figure/FigureDialog.h"

#include "engine/base/Text.h"
#include "ui/Text.h"
#include "ui/Widgets.h"
#include "ui/figure/FigureFiles.h"

#include <QCheckBox>
#include <QComboBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QListWidget>
#include <QPushButton>
#include <QSpinBox>
#include <QToolButton>

namespace warpline::ui {
namespace {

/// "Remove the host's waits: a predicted saving of 14%". It is empty without a what-if that gains.
std::string messageOf(const Section& section)
{
    if (!section.prediction || section.prediction->gain() <= 0)
        return {};
    return fmt::format("{}: a predicted saving of {}", capitalized(section.name),
                       formatPercent(ratio(section.prediction->gain(), section.prediction->replay)));
}

} // namespace

FigureDialog::FigureDialog(QWidget& parent, const History& history, JobPool& jobs, Notifier& notifier,
                           UserFiles& files)
    : QDialog(&parent), m_history(history), m_notifier(notifier), m_files(files), m_what(new QComboBox),
      m_preset(new QComboBox), m_width(makeNumberBox(360, 6000)), m_height(makeNumberBox(0, 6000)),
      m_scale(makeDecimalBox(0.25, 8, 2)), m_title(new QLineEdit),
      m_legend(named(new QCheckBox("Legend"), "Legend")),
      m_shortFooter(named(new QCheckBox("One-line footer"), "One-line footer")),
      m_criticalPath(named(new QCheckBox("Show the critical path"), "Show the critical path")),
      m_stack(named(new QListWidget, "Runs in the figure")), m_preview(wrapping(plainLabel(), "Preview")),
      m_size(named(mutedLabel(), "Figure size")), m_runner(jobs)
{
    setWindowTitle("Export a figure");
    m_preview->setAlignment(Qt::AlignCenter);
    m_preview->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    setLayout(vbox({{hbox({{makeForm(), 3}, {m_preview, 7}}), 1}, {makeButtons()}}));

    m_redraw.setSingleShot(true);
    m_redraw.setInterval(30);
    const auto redraw = [this] { m_redraw.start(); };
    connect(&m_redraw, &QTimer::timeout, this, &FigureDialog::preview);
    connect(m_what, &QComboBox::currentIndexChanged, this, redraw);
    connect(m_preset, &QComboBox::currentIndexChanged, this, &FigureDialog::takePreset);
    connect(m_width, &QSpinBox::valueChanged, this, redraw);
    connect(m_height, &QSpinBox::valueChanged, this, redraw);
    connect(m_scale, &QDoubleSpinBox::valueChanged, this, redraw);
    connect(m_title, &QLineEdit::textChanged, this, redraw);
    for (QCheckBox* box : {m_legend, m_shortFooter, m_criticalPath})
        connect(box, &QCheckBox::toggled, this, redraw);
    // The banner is behind this dialog, so a run that cannot be loaded is reported here too.
    connect(&m_runner, &JobRunner::failed, m_preview, &QLabel::setText);
    connect(m_stack, &QListWidget::itemChanged, this, &FigureDialog::loadTickedRuns);
    choosePreset("slide");
}

QLayout* FigureDialog::makeForm()
{
    for (const Preset& preset : presets())
        m_preset->addItem(preset.label);
    m_title->setPlaceholderText("None");
    m_shortFooter->setChecked(true);
    m_shortFooter->setToolTip("It still says whether the runs were measured or simulated");
    m_stack->setWordWrap(true);
    m_stack->setSpacing(2);
    auto* form = new QFormLayout;
    form->addRow("For", named(m_preset, "Preset"));
    form->addRow("View", named(m_what, "View"));
    form->addRow("Title", named(m_title, "Title"));
    QWidget* size = makeSizeForm();
    QLabel* notes =
        wrapping(mutedLabel("For a note at a bar, close this, right-click the bar in the timeline, "
                            "and choose Pin a note."));
    return vbox({{form},
                 {m_legend},
                 {m_shortFooter},
                 {m_criticalPath},
                 {makeFold("Exact size", *size)},
                 {size},
                 {sectionLabel("Runs on one axis")},
                 {m_stack, 1},
                 {notes}},
                6);
}

QWidget* FigureDialog::makeSizeForm()
{
    m_height->setSpecialValueText("As needed");
    m_height->setSingleStep(20);
    m_width->setSingleStep(20);
    m_scale->setSingleStep(0.5);
    for (QSpinBox* box : {m_width, m_height})
        box->setToolTip("In units of which the type is 12 high");
    m_scale->setToolTip("A PNG's pixels for each unit");
    auto* form = new QFormLayout;
    form->addRow("Width", named(m_width, "Width"));
    form->addRow("Height", named(m_height, "Height"));
    form->addRow("PNG scale", named(m_scale, "PNG scale"));
    auto* widget = new QWidget;
    setContents(*widget, {}, form);
    return widget;
}

void FigureDialog::askToSave(const QString& format)
{
    const QString suffix = format.toLower();
    const QString name = QString("warpline-%1.%2").arg(qt(presets()[m_preset->currentIndex()].name), suffix);
    const FileQuestion question{"Export a figure", format + " pictures", suffix, name, FileContent::Figure};
    m_files.ask(*this, question, [this](const std::string& path) {
        // The dialog closes first, so that an error is in sight.
        accept();
        saveFigure(*figure(), path);
    });
}

QLayout* FigureDialog::makeButtons()
{
    const auto copy = [this] {
        accept();
        m_notifier.reportErrors([this] { copyToClipboard(imageOf(*figure()), m_notifier); });
    };
    const std::array buttons{
        makePrimaryButton("Save PNG…", "Pixels, which every slide program takes",
                          [this] { askToSave("PNG"); }),
        makeButton("Save SVG…", "Lines and real text, to edit or to scale", [this] { askToSave("SVG"); }),
        makeButton("Save PDF…", "Lines and real text, for a paper", [this] { askToSave("PDF"); }),
        makeButton("Copy", "Put the picture on the clipboard, to paste it into a slide", copy),
        makeButton("Close", {}, [this] { reject(); })};
    QBoxLayout* row = hbox({{m_size, 1}});
    for (QPushButton* button : buttons) {
        button->setAutoDefault(false);
        row->addWidget(button);
    }
    return row;
}

void FigureDialog::choosePreset(std::string_view name)
{
    m_preset->setCurrentIndex(
        static_cast<int>(std::ranges::find(presets(), name, &Preset::name) - presets().begin()));
    takePreset();
}

void FigureDialog::offer(Scene scene, const ViewState& view,
                         const std::vector<std::pair<QString, QWidget*>>& pages)
{
    m_runner.cancel();
    m_offered = std::move(scene);
    m_onScreen = m_offered.size();
    m_view = view;
    m_runs.clear();
    m_items.clear();
    m_pages.clear();
    const QSignalBlocker quietViews(m_what);
    const QSignalBlocker quietRuns(m_stack);
    m_what->clear();
    m_stack->clear();
    for (const auto& [name, page] : pages) {
        m_what->addItem(name);
        m_pages.emplace_back(page);
    }
    const auto list = [this](const StoredRun& run, const std::string& name, Qt::CheckState state) {
        m_runs.push_back(run);
        m_items.emplace_back(new QListWidgetItem(qt(name), m_stack))->setCheckState(state);
    };
    for (const Section& section : m_offered)
        list(section.shown->result->run, section.heading(), Qt::Checked);
    // A what-if is drawn under its real run, which comes last in a scene.
    if (m_onScreen >= 2 && m_offered[m_onScreen - 2].role == Section::Role::WhatIf)
        m_stack->addItem(m_stack->takeItem(m_stack->count() - 2));
    for (const SessionRun& kept : m_history.runs()) {
        if (std::ranges::count(m_runs, kept.run) == 0) {
            m_offered.push_back({.role = Section::Role::Current, .name = kept.name, .pins = kept.pins});
            list(kept.run, nameOf(kept), Qt::Unchecked);
        }
    }
    // A title that began as a suggestion is about the last picture.
    if (!std::exchange(m_suggestedTitle, {}).isEmpty())
        m_title->clear();
    suggestTitle();
    resize(parentWidget()->size() * 0.9);
    open();
    m_redraw.start();
}

void FigureDialog::takePreset()
{
    const FigureStyle& style = presets()[m_preset->currentIndex()].style;
    m_width->setValue(style.width);
    m_height->setValue(style.height);
    m_scale->setValue(style.scale);
    m_redraw.start();
}

bool FigureDialog::isTicked(std::size_t index) const
{
    return m_items.at(index)->checkState() == Qt::Checked;
}

void FigureDialog::suggestTitle()
{
    if (m_title->text() != m_suggestedTitle)
        return;
    m_suggestedTitle.clear();
    const bool isSlide = presets()[m_preset->currentIndex()].name == "slide";
    if (isSlide && m_pages.at(m_what->currentIndex()) == nullptr) {
        for (std::size_t i = 0; i < m_onScreen; ++i) {
            if (isTicked(i))
                m_suggestedTitle += qt(messageOf(m_offered[i]));
        }
    }
    const QSignalBlocker quiet(m_title);
    m_title->setText(m_suggestedTitle);
    m_title->home(false);
}

void FigureDialog::loadTickedRuns()
{
    std::map<std::size_t, StoredRun> wanted;
    for (std::size_t i = 0; i < m_runs.size(); ++i) {
        if (!m_offered[i].shown && isTicked(i))
            wanted.emplace(i, m_runs[i]);
    }
    m_runner.submit([this, wanted](const JobContext& job) {
        for (const auto& each : wanted) {
            const ShownPtr shown = prepareToShow(analyzeRun(each.second.load(job.stop), nullptr, job.stop));
            job.deliver([this, index = each.first, shown] { m_offered[index].shown = shown; });
        }
        job.deliver([this] { preview(); });
    });
}

std::unique_ptr<Figure> FigureDialog::figure() const
{
    FigureSubject subject{.page = m_pages.at(m_what->currentIndex())};
    bool isAsOnScreen = true;
    for (std::size_t i = 0; i < m_offered.size(); ++i) {
        const bool isIn = subject.page != nullptr ? i + 1 == m_onScreen : m_offered[i].shown && isTicked(i);
        if (isIn)
            subject.scene.push_back(m_offered[i]);
        isAsOnScreen = isAsOnScreen && isIn == (i < m_onScreen);
    }
    if (subject.scene.empty())
        fail(ErrorKind::Usage, "Tick at least one run.");
    if (subject.scene.back().role == Section::Role::WhatIf)
        fail(ErrorKind::Usage, "A prediction stands under its real run, so tick that too.");
    subject.scene = alignedToCurrent(subject.scene);
    subject.view = isAsOnScreen ? m_view : ViewState{m_view.lanes, m_view.colors, fittedRange(subject.scene)};
    if (const std::optional<Interval> zoom = initialZoom(subject.scene);
        !isAsOnScreen && zoom && zoom->length() > 0)
        subject.view.range = {static_cast<double>(zoom->start), static_cast<double>(zoom->end)};

    FigureStyle style = presets()[m_preset->currentIndex()].style;
    style.width = m_width->value();
    style.height = m_height->value();
    style.scale = m_scale->value();
    style.title = qt(printable(m_title->text().toStdString()));
    style.hasLegend = m_legend->isChecked();
    style.footer = m_shortFooter->isChecked() ? Footer::OneLine : Footer::Full;
    style.showsCriticalPath = m_criticalPath->isChecked();
    return std::make_unique<Figure>(std::move(subject), std::move(style));
}

void FigureDialog::preview()
{
    if (!isVisible())
        return;
    const bool isTimeline = m_pages.at(m_what->currentIndex()) == nullptr;
    m_stack->setEnabled(isTimeline);
    m_legend->setVisible(isTimeline);
    m_criticalPath->setVisible(isTimeline);
    suggestTitle();
    try {
        const QImage image = imageOf(*figure());
        QPixmap fitted = QPixmap::fromImage(image.scaled(m_preview->size() * devicePixelRatioF(),
                                                         Qt::KeepAspectRatio, Qt::SmoothTransformation));
        fitted.setDevicePixelRatio(devicePixelRatioF());
        m_preview->setPixmap(fitted);
        const double inchesPerPixel = 39.37 / image.dotsPerMeterX();
        m_size->setText(
            qt(fmt::format("{} × {} pixels, or {:.1f} × {:.1f} inches", image.width(), image.height(),
                           image.width() * inchesPerPixel, image.height() * inchesPerPixel)));
    } catch (const Error& error) {
        m_preview->setText(qt(error.what()));
        m_size->clear();
    }
}

} // namespace warpline::ui
