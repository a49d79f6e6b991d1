// The overview polls for new figures. This keeps a refresh from disturbing whoever is reading.

const overview = document.getElementById("overview");
let isOpen = false;
let scrolled = 0;

overview?.addEventListener("htmx:beforeRequest", (event) => {
  const isPoll = event.target instanceof Element && event.target.matches("[data-poll]");
  if (isPoll && (document.hidden || getSelection()?.toString())) event.preventDefault();
});

overview?.addEventListener("htmx:beforeSwap", () => {
  isOpen = Boolean(document.querySelector("#days[open]"));
  scrolled = document.getElementById("people-table")?.scrollLeft ?? 0;
});

// Before htmx gives focus back, which it cannot do inside closed details.
overview?.addEventListener("htmx:oobAfterSwap", () => {
  document.getElementById("days")?.toggleAttribute("open", isOpen);
});

overview?.addEventListener("htmx:afterSwap", () => {
  document.getElementById("people-table")?.scrollTo(scrolled, 0);
  // So that reloading, or coming back, finds the same order and page.
  history.replaceState(null, "", document.getElementById("figures")?.dataset.address);
});
