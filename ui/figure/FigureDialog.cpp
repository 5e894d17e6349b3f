#include "ui/figure/FigureDialog.h"

#include "ui/UserFiles.h"
#include "ui/Text.h"
#include "ui/Widgets.h"
#include "ui/figure/FigureFiles.h"

#include <QApplication>
#include <QCheckBox>
#include <QClipboard>
#include <QComboBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QListWidget>
#include <QPushButton>
#include <QSpinBox>

namespace warpline::ui {

FigureDialog::FigureDialog(QWidget& parent, Workbench& workbench)
    : QDialog(&parent), m_workbench(workbench), m_what(new QComboBox), m_preset(new QComboBox),
      m_width(makeNumberBox(360, 6000)), m_height(makeNumberBox(0, 6000)), m_scale(new QDoubleSpinBox),
      m_title(new QLineEdit), m_legend(new QCheckBox), m_stack(new QListWidget), m_preview(plainLabel()),
      m_size(mutedLabel())
{
    setWindowTitle("Export a figure");
    m_preview->setAccessibleName("Preview");
    m_preview->setAlignment(Qt::AlignCenter);
    m_preview->setWordWrap(true);
    m_preview->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    m_size->setAccessibleName("Figure size");
    auto* row = new QHBoxLayout;
    row->addLayout(makeForm(), 3);
    row->addWidget(m_preview, 7);
    auto* column = new QVBoxLayout(this);
    column->addLayout(row, 1);
    column->addLayout(makeButtons());
    resize(parent.size() * 0.9);

    workbench.watch(m_runner, true);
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
    connect(m_legend, &QCheckBox::toggled, this, redraw);
    connect(m_stack, &QListWidget::itemChanged, this, &FigureDialog::restack);
    takePreset();
}

QLayout* FigureDialog::makeForm()
{
    for (const Preset& preset : presets())
        m_preset->addItem(preset.label);
    m_height->setSpecialValueText("As needed");
    m_height->setSingleStep(20);
    m_width->setSingleStep(20);
    m_scale->setRange(0.25, 8);
    m_scale->setSingleStep(0.5);
    m_stack->setWordWrap(true);
    auto* form = new QFormLayout;
    for (const auto& [name, field] :
         std::initializer_list<std::pair<const char*, QWidget*>>{{"View", m_what},
                                                                 {"Preset", m_preset},
                                                                 {"Width", m_width},
                                                                 {"Height", m_height},
                                                                 {"PNG scale", m_scale},
                                                                 {"Title", m_title},
                                                                 {"Legend", m_legend}}) {
        field->setAccessibleName(name);
        form->addRow(name, field);
    }
    m_stack->setAccessibleName("Runs in the figure");
    QLabel* hint = mutedLabel("Runs on one axis. To pin a note, select a bar in the timeline and press N.");
    hint->setWordWrap(true);
    form->addRow(hint);
    form->addRow(m_stack);
    return form;
}

QLayout* FigureDialog::makeButtons()
{
    auto* row = new QHBoxLayout;
    row->addWidget(m_size, 1);
    const auto add = [&](const QString& text, const QString& help, const std::function<void()>& act) {
        QPushButton* button = makeButton(text, help);
        button->setAutoDefault(false);
        row->addWidget(button);
        connect(button, &QPushButton::clicked, this, act);
    };
    for (const QString format : {"PNG", "SVG", "PDF"}) {
        add(QString("Save %1…").arg(format), format == "PNG" ? "Pixels" : "Lines and real text",
            [this, format] {
                withChosenFile(*this, m_workbench,
                               {"Export a figure", format + " pictures", format.toLower(),
                                "warpline." + format.toLower()},
                               [this](const std::string& path) {
                                   // Also where it fails, so that the message is in sight.
                                   accept();
                                   saveFigure(*figure(), path);
                               });
            });
    }
    add("Copy", "Put the picture on the clipboard", [this] {
        accept();
        try {
            QApplication::clipboard()->setImage(imageOf(*figure()));
            emit m_workbench.noted("The picture is on the clipboard.");
        } catch (const Error& error) {
            m_workbench.report(qt(error.what()));
        }
    });
    add("Close", {}, [this] { reject(); });
    return row;
}

void FigureDialog::offer(Scene scene, const ViewState& view,
                         const std::vector<std::pair<QString, QWidget*>>& pages)
{
    m_runner.cancel();
    m_offered = std::move(scene);
    m_onScreen = m_offered.size();
    m_view = view;
    m_view.playhead.reset();
    m_runs.clear();
    m_pages.clear();
    const QSignalBlocker quietViews(m_what);
    const QSignalBlocker quietRuns(m_stack);
    m_what->clear();
    m_stack->clear();
    for (const auto& [name, page] : pages) {
        m_what->addItem(name);
        m_pages.emplace_back(page);
    }
    const auto list = [this](const RunPtr& run, const std::string& name, Qt::CheckState state) {
        m_runs.push_back(run);
        (new QListWidgetItem(qt(name), m_stack))->setCheckState(state);
    };
    for (const Section& section : m_offered)
        list(section.shown->result->run, section.heading(), Qt::Checked);
    for (const SessionRun& kept : m_workbench.history().runs()) {
        if (std::ranges::count(m_runs, kept.run.load()) == 0) {
            m_offered.push_back({.role = Section::Role::Current, .name = kept.name, .pins = kept.pins});
            list(kept.run.load(), nameOf(kept), Qt::Unchecked);
        }
    }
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

void FigureDialog::restack()
{
    std::vector<std::pair<std::size_t, RunPtr>> lacking;
    for (std::size_t i = 0; i < m_runs.size(); ++i) {
        if (!m_offered[i].shown && m_stack->item(static_cast<int>(i))->checkState() == Qt::Checked)
            lacking.emplace_back(i, m_runs[i]);
    }
    m_runner.submit([this, lacking](const JobContext& job) {
        for (const auto& each : lacking)
            job.deliver([this, index = each.first,
                         shown = prepareToShow(analyzeRun(each.second, nullptr, job.stop))] {
                m_offered[index].shown = shown;
            });
        job.deliver([this] { preview(); });
    });
}

std::unique_ptr<Figure> FigureDialog::figure() const
{
    FigureSubject subject{.page = m_pages.at(m_what->currentIndex())};
    bool isAsOnScreen = true;
    for (std::size_t i = 0; i < m_offered.size(); ++i) {
        const bool isIn =
            subject.page != nullptr
                ? i + 1 == m_onScreen
                : m_offered[i].shown && m_stack->item(static_cast<int>(i))->checkState() == Qt::Checked;
        if (isIn)
            subject.scene.push_back(m_offered[i]);
        isAsOnScreen = isAsOnScreen && isIn == (i < m_onScreen);
    }
    if (subject.scene.empty())
        fail(ErrorKind::Usage, "Tick at least one run.");
    subject.view = isAsOnScreen ? m_view : ViewState{m_view.lanes, m_view.colors, fittedRange(subject.scene)};

    FigureStyle style = presets()[m_preset->currentIndex()].style;
    style.width = m_width->value();
    style.height = m_height->value();
    style.scale = m_scale->value();
    style.title = m_title->text();
    style.hasLegend = m_legend->isChecked();
    return std::make_unique<Figure>(std::move(subject), std::move(style));
}

void FigureDialog::preview()
{
    if (!isVisible())
        return;
    const bool isTimeline = m_pages.at(m_what->currentIndex()) == nullptr;
    m_stack->setEnabled(isTimeline);
    m_legend->setEnabled(isTimeline);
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

void FigureDialog::resizeEvent(QResizeEvent* /*event*/)
{
    m_redraw.start();
}

} // namespace warpline::ui
