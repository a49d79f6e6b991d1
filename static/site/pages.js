// What plain forms cannot do under a policy that forbids inline scripts.

document.addEventListener("change", ({ target }) => {
  if (target instanceof HTMLSelectElement && "submits" in target.dataset) {
    target.form?.requestSubmit();
  }
});

document.addEventListener("submit", (event) => {
  const question = event.target instanceof HTMLFormElement && event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

// Without this, a part of a page that fails to load would say "Loading" for ever.
for (const failure of ["htmx:responseError", "htmx:sendError"]) {
  document.addEventListener(failure, ({ target }) => {
    const status = target instanceof Element && target.querySelector("[data-failure]");
    if (status instanceof HTMLElement) status.textContent = status.dataset.failure ?? "";
  });
}

// A poll that asked for a reload again would restart it, for ever on a page that is slow to come.
document.addEventListener("htmx:beforeOnLoad", (event) => {
  const { xhr } = /** @type {CustomEvent<{ xhr: XMLHttpRequest }>} */ (event).detail;
  if (xhr.getResponseHeader("HX-Refresh")) {
    document.addEventListener("htmx:beforeRequest", (request) => request.preventDefault());
  }
});

// On a phone the row of tabs scrolls.
const tab = document.querySelector(".tabs [aria-current]");
if (tab instanceof HTMLElement && tab.parentElement) {
  tab.parentElement.scrollLeft = tab.offsetLeft + (tab.offsetWidth - innerWidth) / 2;
}

// A preview, and the button that confirms it, hold only for the form as it was.
document.addEventListener("input", ({ target }) => {
  const preview =
    target instanceof Element && target.closest("form")?.querySelector("[data-stale-on-input]");
  if (preview) preview.textContent = "You have changed something. Preview it again.";
});
