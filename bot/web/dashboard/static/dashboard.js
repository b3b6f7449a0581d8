// Sends forms without leaving the page, and follows a training. All but bulk labelling works without it.

import { markCurrent, placeOfCurrent, selected } from "./keys.js";

const REFRESH_MS = 1000;
const main = document.querySelector("main");
let timer;

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!form.matches("[data-deed]")) return;
  event.preventDefault();
  if (main.ariaBusy) return;
  const body = new URLSearchParams(new FormData(form, event.submitter));
  // A checkbox can belong to one form only.
  if (form.matches("#bulk-label")) selected().forEach((box) => body.append("issue", box.value));
  main.ariaBusy = "true";
  clearTimeout(timer);
  await load(form.action, { method: "POST", body });
  main.ariaBusy = null;
});

document.addEventListener("click", ({ target }) => {
  if (!target.closest(".menu")) document.querySelector(".menu")?.removeAttribute("open");
});

async function load(address, options) {
  let response, page;
  try {
    response = await fetch(address, options);
    page = new DOMParser().parseFromString(await response.text(), "text/html");
  } catch {
    complain("The service cannot be reached.");
    return refreshIfAsked();
  }
  if (page.getElementById("token")) return location.reload();
  // After a refusal the page stays as it is, so that nothing typed is lost.
  const problem = page.querySelector("#problem, #notice .bad");
  if (problem || !response.ok) complain(problem?.textContent ?? `The service answered ${response.status}.`);
  if (response.ok && !(problem && isTyping())) show(page, options && !problem ? ["pages", "notice"] : ["pages"]);
  refreshIfAsked();
}

function isTyping() {
  return main.querySelector("textarea") || document.activeElement.matches("input[list]");
}

// Keeps the reader's place, the keyboard's, and the selection.
function show(page, otherParts) {
  const controls = () => [...main.querySelectorAll("button, a")];
  const hadFocus = main.contains(document.activeElement);
  const [card, control, scrolled] = [placeOfCurrent(), controls().indexOf(document.activeElement), scrollY];
  const chosen = selected().map((box) => box.parentElement.id);
  main.replaceChildren(...page.querySelector("main").childNodes);
  for (const id of otherParts) {
    const [old, fresh] = [document, page].map((each) => each.getElementById(id));
    if (!old.contains(document.activeElement)) old.replaceChildren(...fresh.childNodes);
  }
  for (const id of chosen) main.querySelector(`#${id} > input`)?.click();
  scrollTo(0, scrolled);
  if (markCurrent(card) || !hadFocus) return;
  const same = controls()[control];
  (same && !same.disabled ? same : main).focus({ preventScroll: true });
}

function complain(text) {
  const line = Object.assign(document.createElement("p"), { className: "bad", textContent: text });
  document.getElementById("notice").replaceChildren(line);
}

function refreshIfAsked() {
  clearTimeout(timer);
  if (main.querySelector("[data-refresh]")) timer = setTimeout(() => load(location.href), REFRESH_MS);
}

refreshIfAsked();
