// Signs in with the token of a printed link, and keeps that token out of the browser's history.

function useLink() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (!token) return;
  history.replaceState(null, "", location.pathname + location.search);
  const field = document.getElementById("token");
  field.value = token;
  field.form.submit();
}

useLink();
addEventListener("hashchange", useLink);
