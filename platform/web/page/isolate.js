// A service worker. Threads need a page that is cross-origin isolated, and a plain static host does not send the two
// headers that make it so. This adds them.

self.addEventListener("install", () => self.skipWaiting());
self.addEventListener("activate", (event) => event.waitUntil(self.clients.claim()));
self.addEventListener("fetch", (event) => event.respondWith(fetchIsolated(event.request)));

async function fetchIsolated(request) {
    const response = await fetch(request);
    // A redirect, as to a course site's login, cannot be read or changed.
    if (response.status === 0) {
        return response;
    }
    const isolated = new Response(response.body, response);
    isolated.headers.set("Cross-Origin-Opener-Policy", "same-origin");
    isolated.headers.set("Cross-Origin-Embedder-Policy", "require-corp");
    return isolated;
}
