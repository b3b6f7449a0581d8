// Shows a pinned answer as the comment will hold it, while it is typed. The service renders it.

const PAUSE_MS = 300;
let timer;

document.addEventListener("input", ({ target }) => {
  if (!target.matches("[data-preview]")) return;
  clearTimeout(timer);
  timer = setTimeout(() => preview(target), PAUSE_MS);
});

async function preview(field) {
  const [text, body] = [field.value, new URLSearchParams(new FormData(field.form))];
  const response = await fetch(field.dataset.preview, { method: "POST", body, redirect: "error" }).catch(() => null);
  const part = new DOMParser().parseFromString(response?.ok ? await response.text() : "", "text/html");
  if (field.value === text) field.form.querySelector("#preview").replaceChildren(...part.body.childNodes);
}
