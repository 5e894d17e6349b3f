#pragma once

#include <QFrame>

class QComboBox;
class QMenu;
class QPushButton;
class QTabBar;

namespace warpline::ui {

struct Models;

/// The device at the left, the views in the middle, and the ways in and out at the right.
class TopBar : public QFrame {
    Q_OBJECT

public:
    TopBar(Models& models, QTabBar& views, QMenu& openings);

signals:
    void remoteWanted();
    void deviceDetailsWanted();
    void lessonsWanted();
    void figureWanted();

private:
    void listDevices();
    void followScene();
    void offerRun();

    Models& m_models;
    QComboBox* m_devices;
    QPushButton* m_run;
    /// The device of the capture on screen, which takes the list's place. It is empty for any other run.
    QString m_capturedDevice;
};

} // namespace warpline::ui
