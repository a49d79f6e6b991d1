// A menu closes on a click elsewhere or on Escape, which <details> does not do by itself.

const openMenus = () => document.querySelectorAll("details[open]:has(> .menu)");

document.addEventListener("click", ({ target }) => {
  for (const menu of openMenus()) {
    if (target instanceof Node && !menu.contains(target)) menu.removeAttribute("open");
  }
});

document.addEventListener("keydown", ({ key }) => {
  if (key !== "Escape") return;
  for (const menu of openMenus()) {
    menu.removeAttribute("open");
    menu.querySelector("summary")?.focus();
  }
});
