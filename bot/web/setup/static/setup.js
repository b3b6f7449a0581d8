// Sends the manifest on to GitHub, and follows the status while the service starts anew and reads.

const REFRESH_MS = 1500;
let answersShown;

document.getElementById("to-github")?.submit();

async function text(address) {
  const reply = await fetch(address);
  if (!reply.ok) throw new Error(reply.statusText);
  return reply.text();
}

async function follow(isFirst) {
  let status = document.getElementById("status");
  try {
    if (!isFirst) {
      const fresh = new DOMParser().parseFromString(await text(status.dataset.from), "text/html").getElementById("status");
      if (!fresh.isEqualNode(status)) status.replaceWith(fresh);
      status = fresh;
    }
    // Once for the first model, and once more when everything has been read.
    const wanted = status.dataset.answers && `${status.dataset.answers} ${"busy" in status.dataset}`;
    if (wanted && wanted !== answersShown) {
      document.getElementById("answers").innerHTML = await text(status.dataset.answers);
      answersShown = wanted;
    }
    if (!("busy" in status.dataset)) return;
  } catch {
    // The service is starting.
  }
  setTimeout(follow, REFRESH_MS);
}

if (document.getElementById("status")) follow(true);
