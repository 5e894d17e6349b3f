// Carries files between the person and the program, whose disk is only memory.

const maxFileMiB = 512;
/** Lessons, their devices and their traces are smaller than this. */
const smallFileBytes = 8 * 2 ** 20;

function nameOf(path) {
    return path.slice(path.lastIndexOf("/") + 1);
}

export function writeIn(program, path, bytes) {
    program.FS.mkdirTree(path.slice(0, path.lastIndexOf("/")));
    program.FS.writeFile(path, bytes, {canOwn: true});
}

/** Returns null where the program has no such file. */
export function readOut(program, path) {
    return program.FS.analyzePath(path).exists ? program.FS.readFile(path) : null;
}

export function isSmall(program, path) {
    return program.FS.stat(path).size <= smallFileBytes;
}

/** The program keeps what it has read from a trace or a session, and needs the file no more. */
export function freeLargeFiles(program) {
    for (const name of program.FS.readdir("/opened")) {
        if (!isSmall(program, `/opened/${name}`)) {
            program.FS.unlink(`/opened/${name}`);
        }
    }
}

/** Copies a picked or dropped file in, and returns its path there. Throws an Error for the person to read. */
export async function takeIn(program, file) {
    const mib = file.size / 2 ** 20;
    if (mib > maxFileMiB) {
        throw new Error(`Cannot open ${file.name}. It has ${Math.ceil(mib).toLocaleString("en")} MiB, and the limit in ` +
                        `a browser is ${maxFileMiB} MiB. The desktop program opens it: see Help > Installing.`);
    }
    const bytes = await file.arrayBuffer().catch(() => {
        throw new Error(`Cannot open ${file.name}. It is a folder, or this browser cannot read it.`);
    });
    const path = `/opened/${file.name}`;
    writeIn(program, path, new Uint8Array(bytes));
    return path;
}

/** Hands the file to the browser, and frees its memory. */
export function download(program, path) {
    const bytes = readOut(program, path);
    if (bytes === null) {
        return;
    }
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([bytes], {type: "application/octet-stream"}));
    link.download = nameOf(path);
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
    program.FS.unlink(path);
}
