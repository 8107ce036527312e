// Send edits to the server, one at a time and in order, so that nobody waits before the next key.

const STOPPED = "Not saved: the server has stopped. Start `spkplug review` again, and open the address that it prints.";
let queue = Promise.resolve();
let waiting = 0;

function say(text, kind = "") {
  byId("message").textContent = text;
  byId("message").className = kind;
}

async function post(edit) {
  const body = JSON.stringify({ ...edit, revision: byId("status").dataset.revision });
  const request = { method: "POST", headers: { "Content-Type": "application/json" }, body };
  const response = await fetch(location.pathname + location.search, request).catch(() => null);
  // A server that was started again has a new secret.
  const answer = response?.status === 403 ? null : await response?.json().catch(() => null);
  if (answer?.page) redraw(answer.page);
  const saved = Boolean(answer && response.ok);
  say(saved ? answer.message : answer ? `Not saved: ${answer.message}` : STOPPED, saved ? "" : "failed");
  return saved;
}

// Resolves to whether the edit was saved. Edits that wait behind a failure are dropped, as they built on it.
function send(edit) {
  const behind = waiting++ > 0;
  say("Saving…", "muted");
  queue = queue.then((saved) => (saved || !behind) && post(edit)).catch(() => false).finally(() => waiting--);
  return queue;
}

// Resolves to the value of the button that closed the dialog, or to "".
function ask(dialog) {
  player?.pause();
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue), { once: true }));
}

// Controls are drawn again after each edit, so their clicks are caught at the document.
function onButton(selector, act) {
  document.addEventListener("click", ({ target }) => target.closest(selector) && act(target.closest(selector)));
}

onButton(".cancel, .formats a", (button) => button.closest("dialog").close());
onButton("#undo", () => send({ action: "undo" }));
onButton("#help", () => ask(byId("help-dialog")));
onButton("#export", () => queue.then(() => ask(byId("export-dialog"))));

addEventListener("keydown", (event) => {
  const { key, target } = event;
  const undoing = key.toLowerCase() === "z" && (event.ctrlKey || event.metaKey) && !event.shiftKey;
  const inDialog = target.closest("dialog");
  if (undoing && !inDialog && !(isTyping(event) && target.value)) {
    event.preventDefault();
    queue.then(() => byId("undo")?.click());
  } else if (key === "Escape" && isTyping(event) && !inDialog) {
    target.blur();
  } else if (inDialog && target.matches(".formats a, .words button") && key.startsWith("Arrow")) {
    const choices = [...inDialog.querySelectorAll(".formats a, .words button")];
    choices[choices.indexOf(target) + (/Right|Down/.test(key) ? 1 : -1)]?.focus();
    event.preventDefault();
  }
});
addEventListener("beforeunload", (event) => waiting && event.preventDefault());
// The Back button would show the page as it was before later edits.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

// The server knows why it has no sound to give.
addEventListener("unplayable", async () => {
  if (player.src.startsWith("blob:")) return;
  const request = { headers: { Range: "bytes=0-99", Accept: "application/json" } };
  const response = await fetch(source, request).catch(() => null);
  if (!response || response.status === 403) warn("There is no sound, because the server has stopped.");
  else if (!response.ok) warn((await response.json()).message);
});

// A video's picture comes from the file itself, muted, and keeps pace with the decoded sound.
if (byId("picture")) {
  const picture = byId("picture");
  const keepPace = () => {
    picture.hidden = !picture.videoWidth || !player.hidden;
    if (picture.hidden) return;
    if (Math.abs(picture.currentTime - player.currentTime) > 0.3) picture.currentTime = player.currentTime;
    if (player.paused) picture.pause();
    else picture.play().catch(() => {});
  };
  for (const event of ["timeupdate", "play", "pause"]) player.addEventListener(event, keepPace);
  picture.addEventListener("loadedmetadata", keepPace);
  keepPace();
}

