// One-key triage. A key presses the control that names it in data-key: the selection's, the current card's or the page's.

const KEYS_OFF = "dejabug-keys-off";
const STEPS = { j: 1, k: -1 };
const SCROLL_PIXELS = 160;
const cards = () => [...document.querySelectorAll(".card")];
const current = () => document.querySelector(".card.current");

export const openDesk = () => document.querySelector("#desk[open]");

const boxes = () => [...document.querySelectorAll("[form=bulk]:enabled")];

export const selected = () => boxes().filter((box) => box.checked);

const isSaving = () => document.querySelector("main").ariaBusy;
const isField = (element) => element.matches("input:not([type=checkbox]), textarea, select");
// Keys pressed during a save, which are meant for the page that follows it.
const heldKeys = [];

export function placeOfCurrent() {
  const index = Math.max(cards().indexOf(current()), 0);
  return { index, ids: cards().slice(index).map((card) => card.id) };
}

// Focuses the same card, or else the nearest that stood below it, or else the one now in its place.
export function markCurrent({ index, ids = [] }) {
  const card = ids.map((id) => document.getElementById(id)).find(Boolean) ?? cards()[index] ?? cards().at(-1);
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
  if (openDesk()) return openDesk().querySelector(named);
  const ofPage = [...document.querySelectorAll(named)].find((it) => !it.closest(".card") && it.checkVisibility());
  return ofPage ?? current()?.querySelector(named);
}

document.addEventListener("keydown", (event) => {
  const { key, target, repeat } = event;
  if (key === "Enter" && (event.ctrlKey || event.metaKey) && target.matches(".desk textarea")) target.form.requestSubmit();
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  // A key that is held down must not decide item after item.
  if (repeat && !isField(target) && (key === "Enter" || controlFor(key))) event.preventDefault();
  else if (isSaving() && (key.length === 1 || ["Enter", "Backspace", "Escape"].includes(key))) {
    event.preventDefault();
    heldKeys.push(key);
  } else if (runShortcut(key)) event.preventDefault();
});

// Returns whether the key is a shortcut where the focus is.
function runShortcut(key) {
  if (isField(document.activeElement)) {
    if (key === "Escape") (openDesk()?.querySelector(".primary") ?? current())?.focus();
    return key === "Escape" && Boolean(openDesk());
  }
  if (localStorage.getItem(KEYS_OFF)) return false;
  if (Object.hasOwn(STEPS, key)) {
    if (!openDesk()) return markCurrent({ index: Math.max(placeOfCurrent().index + STEPS[key], 0) });
    for (const pane of openDesk().querySelectorAll(".pane")) pane.scrollBy(0, STEPS[key] * SCROLL_PIXELS);
    return true;
  }
  const control = controlFor(key);
  if (control && isField(control)) control.focus();
  else control?.click();
  if (control?.matches(".saved[open] > summary")) control.nextElementSibling.focus();
  return Boolean(control);
}

// Stops at a key that starts another save, which replays the rest in its turn.
export function replayHeldKeys() {
  while (heldKeys.length && !isSaving()) {
    const [key, field] = [heldKeys.shift(), document.activeElement];
    if (key === "Escape" && !isField(field)) openDesk()?.querySelector("[data-close]").click();
    if (runShortcut(key) || !isField(field)) continue;
    if (key === "Enter" && field.matches("textarea")) field.value += "\n";
    else if (key === "Enter") field.form.requestSubmit(field.form.querySelector("button"));
    else if (key === "Backspace") field.value = field.value.slice(0, -1);
    else if (key.length === 1) field.value += key;
  }
}

export function forgetHeldKeys() {
  heldKeys.length = 0;
}

for (const kind of ["focusin", "pointerdown"]) {
  document.addEventListener(kind, ({ target }) => target.closest?.(".card") && mark(target.closest(".card")));
}

document.addEventListener("change", ({ target }) => {
  if (target.matches("#keys-on")) localStorage.setItem(KEYS_OFF, target.checked ? "" : "yes");
  if (target.matches("#select-all")) {
    for (const box of boxes()) box.checked = target.checked;
  }
  const [all, count] = [document.getElementById("select-all"), selected().length];
  if (!all) return;
  all.checked = count === boxes().length;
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
