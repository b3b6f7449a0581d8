// One-key triage. A key presses the control that names it in data-key: the selection's, the current card's or the page's.

const KEYS_OFF = "dejabug-keys-off";
const STEPS = { j: 1, k: -1 };
const cards = () => [...document.querySelectorAll(".card")];
const current = () => document.querySelector(".card.current");

export const selected = () => [...document.querySelectorAll(".card > :checked")];

export function placeOfCurrent() {
  return { id: current()?.id, index: Math.max(cards().indexOf(current()), 0) };
}

// The same card, or else the one that took its place.
export function markCurrent({ id, index }) {
  const card = document.getElementById(id) ?? cards()[index] ?? cards().at(-1);
  card?.focus({ preventScroll: true });
  card?.scrollIntoView({ block: "nearest" });
  return card;
}

function mark(card) {
  current()?.classList.remove("current");
  card?.classList.add("current");
}

function controlFor(key) {
  const named = `[data-key="${CSS.escape(key)}"]`;
  const ofPage = [...document.querySelectorAll(named)].find((it) => !it.closest(".card") && it.checkVisibility());
  return ofPage ?? current()?.querySelector(named);
}

document.addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("input:not([type=checkbox]), textarea, select");
  if (isTyping && event.key === "Escape") current()?.focus();
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey || localStorage.getItem(KEYS_OFF)) return;
  if (Object.hasOwn(STEPS, event.key)) {
    markCurrent({ index: Math.max(placeOfCurrent().index + STEPS[event.key], 0) });
    return;
  }
  const control = controlFor(event.key);
  // A key that is held down must not decide issue after issue.
  if (!control || event.repeat) return;
  event.preventDefault();
  if (control.matches("input:not([type=checkbox])")) control.focus();
  else control.click();
});

for (const kind of ["focusin", "pointerdown"]) {
  document.addEventListener(kind, ({ target }) => target.closest?.(".card") && mark(target.closest(".card")));
}

document.addEventListener("change", ({ target }) => {
  if (target.matches("#keys-on")) localStorage.setItem(KEYS_OFF, target.checked ? "" : "yes");
  if (target.matches("#select-all")) {
    for (const box of document.querySelectorAll(".card > input")) box.checked = target.checked;
  }
  const [all, count] = [document.getElementById("select-all"), selected().length];
  if (!all) return;
  all.checked = count === cards().length;
  all.indeterminate = count > 0 && !all.checked;
  document.getElementById("selected").textContent = count ? `${count} selected` : "Select all on this page";
});

document.addEventListener(
  "beforetoggle",
  ({ target }) => {
    if (target.matches("#keys")) document.getElementById("keys-on").checked = !localStorage.getItem(KEYS_OFF);
  },
  { capture: true },
);

mark(cards()[0]);
