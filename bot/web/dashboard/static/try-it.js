// Lets Back and Reload return to a result. The browser keeps no copy of a page, and would ask to send the form again.

const form = document.getElementById("try");
if (form.dataset.did) {
  const { title, body } = Object.fromEntries(new FormData(form));
  history.replaceState({ title, body, do: form.dataset.did }, "", location.href);
} else if (history.state?.do) {
  const body = new URLSearchParams({ ...history.state, csrf: form.elements.csrf.value });
  const response = await fetch(form.action, { method: "POST", body });
  const main = new DOMParser().parseFromString(await response.text(), "text/html").querySelector("main");
  if (response.ok && main) document.querySelector("main").replaceChildren(...main.childNodes);
}
