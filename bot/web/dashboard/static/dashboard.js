// Sends forms without leaving the page, and follows a training. All but bulk labelling works without it.

import "./preview.js";
import { forgetHeldKeys, markCurrent, openDesk, placeOfCurrent, replayHeldKeys, selected } from "./keys.js";

const REFRESH_MS = 1000;
const DOUBLE_CLICK_MS = 500;
const DOUBLE_CLICK_PIXELS = 12;
const main = document.querySelector("main");
// Forms are sent one at a time. The first is on its way.
const unsaved = [];
let timer, lastSavingClick;

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.matches("#desk [data-desk]")) return showDesk(event, `${form.action}?${new URLSearchParams(new FormData(form))}`);
  if (!form.matches("[data-async]")) return;
  event.preventDefault();
  const question = event.submitter?.dataset.confirm;
  if (question && !confirm(question)) return;
  const body = new URLSearchParams(new FormData(form, event.submitter));
  // A checkbox can belong to one form only.
  if (form.matches("#bulk-label")) selected().forEach((box) => body.append("issue", box.value));
  if (unsaved.some((it) => it.address === form.action && `${it.body}` === `${body}`)) return;
  if (unsaved.push({ address: form.action, body }) === 1) await saveAll();
});

async function saveAll() {
  main.ariaBusy = "true";
  clearTimeout(timer);
  // What follows a refusal was meant for a page that never came, and would hide the reason.
  while (unsaved.length && (await load(unsaved[0].address, { method: "POST", body: unsaved[0].body }))) unsaved.shift();
  if (unsaved.splice(0).length) forgetHeldKeys();
  main.ariaBusy = null;
  replayHeldKeys();
}

// By the second half of a double click, the next item may have moved under the pointer.
document.addEventListener(
  "click",
  (click) => {
    const isByKeyboard = click.detail === 0;
    if (isByKeyboard) return;
    if (lastSavingClick && repeats(click, lastSavingClick)) click.preventDefault();
    else lastSavingClick = click.target.closest("[data-async] button") && click;
  },
  { capture: true },
);

// Not every touch screen counts taps in `detail`.
function repeats(click, earlier) {
  const isNear = Math.hypot(click.clientX - earlier.clientX, click.clientY - earlier.clientY) < DOUBLE_CLICK_PIXELS;
  return click.detail > 1 || (isNear && click.timeStamp - earlier.timeStamp < DOUBLE_CLICK_MS);
}

document.addEventListener("click", ({ target }) => {
  if (!target.closest(".menu")) document.querySelector(".menu")?.removeAttribute("open");
});

document.addEventListener("click", (click) => {
  const link = click.target.closest("main:has(#desk) a[data-desk], #desk a[data-close]");
  if (!link || click.defaultPrevented || click.ctrlKey || click.metaKey) return;
  if (link.matches("[data-desk]")) return showDesk(click, link.href);
  click.preventDefault();
  if (mayDropDraft()) openDesk().close();
});

document.addEventListener("cancel", (event) => mayDropDraft() || event.preventDefault(), { capture: true });

function mayDropDraft() {
  const field = openDesk()?.querySelector("textarea");
  return !field || field.value === field.defaultValue || confirm("Drop the text that you typed?");
}

// Shows the reply page in the dialog. An Enter that is pressed meanwhile does not send a draft that nobody has seen.
async function showDesk(event, address) {
  event.preventDefault();
  if (main.ariaBusy || !mayDropDraft()) return;
  main.ariaBusy = "true";
  const page = await fetch(address).then(parse).catch(() => null);
  const [desk, dialog] = [page?.querySelector(".desk"), document.getElementById("desk")];
  main.ariaBusy = null;
  if (page?.getElementById("token")) return location.reload();
  if (!desk) {
    forgetHeldKeys();
    return complain(page?.querySelector("#problem, .empty h2")?.textContent ?? "The service cannot be reached.");
  }
  dialog.replaceChildren(desk);
  if (!dialog.open) dialog.showModal();
  (desk.querySelector("[autofocus]:enabled") ?? desk.querySelector(".pane")).focus({ preventScroll: true });
  const text = desk.querySelector("textarea");
  text.selectionStart = text.value.length;
  // On a narrow screen, the draft is far below the issue.
  dialog.scrollTop = /[?&](how|saved)=/.test(address) ? dialog.scrollHeight : 0;
  replayHeldKeys();
}

async function parse(response) {
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

// Fetches a page and shows it. Returns whether the service did what was asked.
async function load(address, options) {
  let response, page;
  try {
    response = await fetch(address, options);
    page = await parse(response);
  } catch {
    complain("The service cannot be reached.");
    refreshIfAsked();
    return false;
  }
  if (page.getElementById("token")) {
    location.reload();
    return false;
  }
  // After a refusal the page stays as it is, so that nothing typed is lost. What was partly done has an Undo.
  const problem = page.querySelector("#problem, #notice .bad p");
  const isRefused = problem && !page.querySelector("#notice form");
  if (problem || !response.ok) complain(problem?.textContent ?? `The service answered ${response.status}.`);
  if (response.ok && !(isRefused && isTyping())) show(page, options && !isRefused);
  refreshIfAsked();
  return response.ok && !problem;
}

function isTyping() {
  return main.querySelector("textarea:not(#desk:not([open]) *)") || document.activeElement.matches("input[list]");
}

// Replaces the page's content, and keeps the scroll position, the focus and the selection.
function show(page, withNotice) {
  const controls = () => [...main.querySelectorAll("button, a")];
  const [menu, notice] = ["pages", "notice"].map((id) => document.getElementById(id));
  const hadFocus = [main, notice].some((part) => part.contains(document.activeElement));
  const [card, control, scrolled] = [placeOfCurrent(), controls().indexOf(document.activeElement), scrollY];
  const chosen = selected().map((box) => box.parentElement.id);
  main.replaceChildren(...page.querySelector("main").childNodes);
  if (!menu.contains(document.activeElement)) menu.replaceChildren(...page.getElementById("pages").childNodes);
  if (withNotice) notice.replaceChildren(...page.getElementById("notice").childNodes);
  for (const id of chosen) main.querySelector(`#${id} > input`)?.click();
  scrollTo(0, scrolled);
  if (markCurrent(card) || !hadFocus) return;
  const same = controls()[control];
  (same && !same.disabled ? same : main).focus({ preventScroll: true });
}

function complain(text) {
  if (openDesk()) return Object.assign(openDesk().querySelector("[role=alert]"), { textContent: text, hidden: false });
  const line = Object.assign(document.createElement("div"), { className: "bad", textContent: text });
  document.getElementById("notice").replaceChildren(line);
}

function refreshIfAsked() {
  clearTimeout(timer);
  if (main.querySelector("[data-refresh]")) timer = setTimeout(() => load(location.href), REFRESH_MS);
}

refreshIfAsked();
