// Finds out whether this browser can run Warpline, and fetches the program. Each failure throws an Error whose message
// is for the person to read.

const useAnother = "Use a current Chrome, Edge or Firefox.";
const reloadedKey = "warpline-reloaded";

export function requireCapableBrowser() {
    if (window.top !== window && !window.crossOriginIsolated) {
        throw new Error("Warpline cannot run inside another page. Open its link in a tab of its own.");
    }
    if (!window.isSecureContext) {
        throw new Error("Warpline needs an address that begins with https://, since browsers allow threads only there.");
    }
    if (!window.WebAssembly) {
        throw new Error("WebAssembly is missing or turned off in this browser. " + useAnother);
    }
    if (!WebAssembly.Tag || !window.DecompressionStream || !navigator.locks) {
        throw new Error("This browser is too old for Warpline. " + useAnother);
    }
}

/** Returns false where the page is about to reload, in order to come back with threads. */
export async function allowThreads() {
    const hasReloaded = sessionStorage.getItem(reloadedKey) !== null;
    sessionStorage.removeItem(reloadedKey);
    if (window.crossOriginIsolated) {
        return true;
    }
    const noThreads = "This browser does not let Warpline start threads, which can happen in a private window, or " +
                      "where cookies are blocked. Try an ordinary window. " + useAnother;
    if (hasReloaded || !navigator.serviceWorker) {
        throw new Error(noThreads);
    }
    await navigator.serviceWorker.register("isolate.js").catch(() => {
        throw new Error(noThreads);
    });
    await navigator.serviceWorker.ready;
    sessionStorage.setItem(reloadedKey, "yes");
    // Chromium keeps this page in its back-forward cache, and brings it back at the person's first reload.
    window.addEventListener("pageshow", (event) => event.persisted && location.reload());
    location.reload();
    return false;
}

/** The file is gzipped under a name that no host unpacks, so the download is small whether or not the host compresses. */
export async function fetchProgram(onBytes) {
    const interrupted = "Warpline could not be downloaded. Check the connection, and reload this page.";
    const response = await fetch(new URL("warpline.packed", import.meta.url)).catch(() => {
        throw new Error(interrupted);
    });
    if (!response.ok) {
        throw new Error(`Warpline could not be downloaded: the site answered ${response.status}.`);
    }
    const counter = new TransformStream({
        transform(chunk, controller) {
            onBytes(chunk.length);
            controller.enqueue(chunk);
        },
    });
    const code = response.body.pipeThrough(counter).pipeThrough(new DecompressionStream("gzip"));
    const typed = new Response(code, {headers: {"Content-Type": "application/wasm"}});
    return WebAssembly.compileStreaming(typed).catch((error) => {
        throw new Error(error instanceof WebAssembly.CompileError ? "This browser cannot run Warpline. " + useAnother : interrupted);
    });
}
