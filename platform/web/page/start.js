// Starts the program in the page, and gives it the object "warpline", which platform/web/Main.cpp calls.

import {download, freeLargeFiles, isSmall, readOut, takeIn, writeIn} from "./files.js";
import {allowThreads, fetchProgram, requireCapableBrowser} from "./load.js";
import {Storage} from "./storage.js";

const cover = document.getElementById("cover");
const picker = document.getElementById("picker");
const progress = document.getElementById("progress");

function showFailure(message) {
    document.getElementById("message").textContent = message;
    progress.hidden = true;
    cover.hidden = false;
}

function currentLink() {
    return location.hash === "" ? "" : location.href;
}

function isLesson(path) {
    return path.toLowerCase().endsWith(".lesson");
}

function instantiate(code) {
    return window.warpline_entry({
        qtContainerElements: [document.getElementById("screen")],
        noInitialRun: true,
        instantiateWasm(imports, done) {
            WebAssembly.instantiate(code, imports).then((instance) => done(instance, code), stopped);
            return {};
        },
        onAbort: stopped,
    });
}

function stopped(cause) {
    showFailure(`Warpline has stopped, perhaps for lack of memory. Reload this page, and your unsaved work comes back. (${cause})`);
}

/** Returns a function that copies a file of the program's to the browser's storage, or warns once that it cannot. */
function keeperFor(program, storage) {
    let hasWarned = false;
    return async (path) => {
        try {
            await storage.write(path, readOut(program, path));
        } catch {
            if (!hasWarned) {
                program.showWarning("This browser's storage is blocked or full, so a reload would lose unsaved work.");
            }
            hasWarned = true;
        }
    };
}

function listenForFiles(program, keep) {
    const receive = async (files, use) => {
        try {
            freeLargeFiles(program);
            const paths = await Promise.all([...files].map((file) => takeIn(program, file)));
            // Homework finds its lesson again after a reload.
            if (paths.some(isLesson)) {
                paths.filter((path) => isSmall(program, path)).forEach(keep);
            }
            use(paths);
        } catch (error) {
            program.showError(error.message);
        }
    };
    picker.addEventListener("change", () => {
        if (picker.files.length > 0) {
            receive(picker.files, (paths) => program.takePickedFile(paths[0]));
        }
    });
    // These listeners come before Qt's own, which would copy a file of any size.
    const takeEvent = (event) => {
        event.preventDefault();
        event.stopPropagation();
    };
    window.addEventListener("dragover", takeEvent, true);
    window.addEventListener("drop", (event) => {
        takeEvent(event);
        // What is dropped along with a lesson is the files that it names.
        receive(event.dataTransfer.files, (paths) => program.openFiles(paths.some(isLesson) ? paths.filter(isLesson) : paths));
    }, true);
}

async function start() {
    requireCapableBrowser();
    if (!await allowThreads()) {
        return;
    }
    const opening = Storage.open(currentLink()).catch(() => null);
    const program = await instantiate(await fetchProgram((bytes) => progress.value += bytes));
    const storage = await opening;
    for (const {path, bytes} of await storage?.readAll() ?? []) {
        writeIn(program, path, bytes);
    }
    const keep = keeperFor(program, storage);
    window.warpline = {
        site: location.href.split("#")[0],
        link: currentLink(),
        placeInLesson: storage?.placeInLesson(currentLink()) ?? null,
        notePlaceInLesson: (lesson, page) => storage?.notePlaceInLesson(currentLink(), lesson, page),
        prefersDark: matchMedia("(prefers-color-scheme: dark)").matches,
        setTitle: (title) => document.title = title,
        fileChanged(path) {
            // Unsaved work that could not be read is handed to the person.
            if (path.startsWith("/data/") && !path.endsWith(".unread")) {
                keep(path);
            } else if (!path.startsWith("/tmp/")) {
                download(program, path);
            }
        },
        pickFile() {
            picker.value = "";
            picker.click();
        },
        inspect: () => JSON.parse(program.inspect()),
    };
    program.callMain([]);

    listenForFiles(program, keep);
    window.addEventListener("hashchange", () => {
        storage?.noteLink(currentLink());
        if (currentLink() !== "") {
            program.openLink(currentLink());
        }
    });
    window.addEventListener("beforeunload", (event) => {
        if (storage?.pending > 0) {
            event.preventDefault();
        }
    });
    window.addEventListener("error", (event) => {
        // An extension's script can fail in this page too.
        if (event.filename.startsWith(new URL(".", import.meta.url).href) || event.filename.startsWith("wasm:") || event.error instanceof WebAssembly.RuntimeError) {
            stopped(event.message);
        }
    });
    cover.hidden = true;
}

start().catch((error) => showFailure(error.message ?? String(error)));
