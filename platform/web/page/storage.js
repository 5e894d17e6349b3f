// Keeps the program's data folder in IndexedDB. Settings and lessons are shared by all tabs. Unsaved work lies in a
// slot, which one tab holds a lock on, as each desktop window does on its own copy.

const unsavedFolder = "/data/unsaved/";
const sharedSlot = "shared";
const tabKey = "warpline-tab";
const placeKey = "warpline-place-in-lesson";

function finished(request) {
    return new Promise((resolve, reject) => {
        request.onsuccess = () => resolve(request.result);
        request.onerror = () => reject(request.error);
    });
}

/** Takes the lock for as long as this page lives. Resolves to false where it is not free within that time. */
function tryLock(slot, milliseconds) {
    const options = milliseconds > 0 ? {signal: AbortSignal.timeout(milliseconds)} : {ifAvailable: true};
    return new Promise((resolve) => {
        const hold = (lock) => {
            resolve(lock !== null);
            return lock && new Promise(() => {});
        };
        navigator.locks.request(`warpline-${slot}`, options, hold).catch(() => resolve(false));
    });
}

/** A reload goes on with its own slot. A visit without a link takes over the newest one that a closed tab left. */
async function chooseSlot(link, keysByTime) {
    const own = JSON.parse(sessionStorage.getItem(tabKey));
    // The page before the reload may need a moment to let go.
    if (own?.link === link && await tryLock(own.slot, 1000)) {
        return own.slot;
    }
    const left = link === "" ? keysByTime.map(([slot]) => slot).filter((slot) => slot !== sharedSlot) : [];
    for (const slot of left.reverse()) {
        if (await tryLock(slot, 0)) {
            return slot;
        }
    }
    const fresh = crypto.randomUUID();
    await tryLock(fresh, 0);
    return fresh;
}

export class Storage {
    /** Counts the writes that are not yet on the disk. */
    pending = 0;

    static async open(link) {
        const opening = indexedDB.open(`warpline ${new URL(".", location).pathname}`, 1);
        opening.onupgradeneeded = () => opening.result.createObjectStore("files").createIndex("time", "time");
        const storage = new Storage();
        storage.database = await finished(opening);
        storage.slot = await chooseSlot(link, await finished(storage.files("readonly").index("time").getAllKeys()));
        storage.noteLink(link);
        return storage;
    }

    files(mode) {
        return this.database.transaction("files", mode).objectStore("files");
    }

    /** The tab's work now goes with this link. */
    noteLink(link) {
        sessionStorage.setItem(tabKey, JSON.stringify({slot: this.slot, link}));
    }

    /** Returns where this tab was in a lesson before a reload, as {lesson, page}, or null. */
    placeInLesson(link) {
        const place = JSON.parse(sessionStorage.getItem(placeKey));
        return place?.link === link && place.lesson !== "" ? place : null;
    }

    notePlaceInLesson(link, lesson, page) {
        sessionStorage.setItem(placeKey, JSON.stringify({link, lesson, page}));
    }

    /** Returns the shared files and this tab's, each as {path, bytes}. */
    async readAll() {
        const inSlot = (slot) => finished(this.files("readonly").getAll(IDBKeyRange.bound([slot], [slot, []])));
        return [...await inSlot(sharedSlot), ...await inSlot(this.slot)];
    }

    /** With null for the bytes, it removes the file. */
    write(path, bytes) {
        const key = [path.startsWith(unsavedFolder) ? this.slot : sharedSlot, path];
        const files = this.files("readwrite");
        if (bytes === null) {
            files.delete(key);
        } else {
            files.put({path, bytes, time: Date.now()}, key);
        }
        ++this.pending;
        const written = new Promise((resolve, reject) => {
            files.transaction.oncomplete = resolve;
            files.transaction.onabort = () => reject(files.transaction.error);
        });
        return written.finally(() => --this.pending);
    }
}
